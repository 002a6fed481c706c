version: 8
name: offline
assistants:
  # `cat` answers with the prompt that it was given, which shows what a real harness would read.
  mirror:
    prompt: prompts/mirror.md
    command: [cat]
    keep: 10
  # A harness learns from its environment why it runs.
  trigger:
    prompt: prompts/trigger.md
    command: [printenv, BF_TRIGGER]
    keep: 10
