version: 8
name: fixture
owners: ["chat:owner"]
budget: { runs_per_day: 100 }
channels:
  chat:
    send: { command: [sh, send.sh], idempotent: true }
    read: { command: [cat, inbox.json] }
sensors:
  parcels:
    command: [cat, parcels.json]
routines:
  tidy:
    command: [sh, -c, "true"]
assistants:
  helper:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    reply: { path: "" }
    inputs: [{ channel: { name: chat, mode: read } }]
    post: chat
    reminders: true
    wake: { min: 10m, max: 1d }
    schedules:
      review: { every: 2h, timezone: UTC }
