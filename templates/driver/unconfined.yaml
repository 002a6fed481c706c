# It has no sandbox. So it asks you before each command and each use of a file,
# and then acts as you. Only what is under tools needs no yes.
tools: {{unconfined_tools}}
ask: {{unconfined_ask}}
# `bf doctor` says what the sandbox needs. To turn it on, put these three lines
# in place of the two above:
# sandbox: true
# tools: {{tools}}
# ask: {{ask}}
