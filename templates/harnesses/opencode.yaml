# OpenCode runs with the permissions in your own OpenCode settings. What it prints is the answer.
command: [opencode, run]
