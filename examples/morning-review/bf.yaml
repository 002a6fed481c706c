version: 8
name: morning-review
channels:
  desk:
    # Sending one delivery twice leaves one file, so a failed send may be tried again unasked.
    send: { command: [node, channels/desk.mjs], idempotent: true }
assistants:
  review:
    prompt: prompts/review.md
    # A stand-in for an agent CLI. It calls no model.
    command: [node, stand-in.mjs]
    reply: { path: /structured_output }
    # It only reads, so a broken run may repeat unasked.
    idempotent: true
    keep: 30
    post: desk
    schedules:
      # In this machine's time zone, unless you add `timezone`.
      morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }
