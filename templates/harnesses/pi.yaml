# pi may read and change nothing. What it prints is the answer.
command: [pi, --print, --tools, "read,grep,find,ls"]
