version: 8
name: fan-out
workers:
  # How many of a program's calls run at once.
  programs: 4
