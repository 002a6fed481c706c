version: 8
name: git-history
sensors:
  commits:
    # "." is the repository that holds this folder. Put the path of any other in its place.
    command: [node, sensors/git-log.mjs, ".", "{{start}}", "{{end}}"]
    refresh: 15m
    lookback: 30d
    # A commit can be pulled long after it was made. Seeing one again changes nothing.
    overlap: 7d
