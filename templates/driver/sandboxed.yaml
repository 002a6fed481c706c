# Its commands and file tools are confined to workspace/, without your files, your keys or a network.
# To open more: sandbox: { write: [~/code/app], read: [~/Documents], network: [github.com] }
sandbox: true
tools: {{tools}}
# These wait for your yes. HostBash runs one command outside the sandbox.
ask: {{ask}}
