# OpenCode may read the brain's files, and change nothing. What it prints is the answer.
# It cannot prevent this: a plugin in the brain's .opencode/ folder runs.
command:
  - env
  - OPENCODE_DISABLE_PROJECT_CONFIG=1
  - 'OPENCODE_CONFIG_CONTENT={"agent":{"bf":{"permission":{"*":"deny","read":"allow","grep":"allow","glob":"allow"}}}}'
  - opencode
  - run
  - --agent=bf
  - --title=Brainframe
