# Its commands and file tools stay inside workspace/, and cannot reach your
# other files, your keys or the network. To open more, write for example
#   sandbox: { write: [~/code/app], read: [~/Documents], network: [github.com] }
sandbox: true
# It uses these without asking.
tools: {{tools}}
# It asks you before it uses these. HostBash is a command outside the sandbox.
ask: {{ask}}
