# Claude Code may read the brain and change nothing. The prompt goes to its standard input.
command:
  - claude
  - --print
  - --output-format=json
  - --json-schema={{schema}}
  - --tools=Read,Grep,Glob,Bash
  - --allowedTools=Bash(bf read *),Bash(bf search *)
  - --permission-mode=dontAsk
  - --setting-sources=user
reply: { path: /structured_output }
# Follow the rules in Brain/, and learn new ones from what you say.
learn: true
