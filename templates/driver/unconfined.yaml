# This machine had no sandbox, so each command and each use of a file waits for your yes, and then runs as you.
tools: {{unconfined_tools}}
ask: {{unconfined_ask}}
# `bf doctor` says how to get the sandbox. Then put these in place of the two lines above:
# sandbox: true
# tools: {{tools}}
# ask: {{ask}}
