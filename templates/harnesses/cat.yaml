# A stand-in that only repeats what it is sent. Once you have an agent CLI,
# replace the next line with one such as `harness: claude`.
command: [cat]
