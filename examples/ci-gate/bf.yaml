version: 8
name: ci-gate
assistants:
  builds:
    prompt: prompts/builds.md
    # `cat` answers with its prompt. It calls no model.
    command: [cat]
    keep: 100
    schedules:
      # Short, so that there is something to see. Minutes suit a real CI service.
      ci: { every: 5s, gate: { command: [node, gates/ci.mjs, workflows.json] } }
