version: 8
name: nightly
channels:
  outbox:
    send:
      command: [node, send.mjs]
programs:
  nightly:
    schedule: { at: "03:00" }
