version: 8
name: messaging
channels:
  mailbox:
    send:
      command: [node, channels/mailbox.mjs, send]
      # Sending one delivery twice leaves one file, so a failed send may be tried again unasked.
      idempotent: true
    read:
      command: [node, channels/mailbox.mjs, read, "{{start}}", "{{end}}"]
    stream:
      command: [node, channels/mailbox.mjs, stream]
assistants:
  concierge:
    prompt: prompts/concierge.md
    # A stand-in for an agent CLI. It calls no model.
    command: [node, stand-in.mjs]
    reply: { path: /structured_output }
    keep: 100
    inputs:
      - channel: { name: mailbox, mode: stream }
    post: mailbox
