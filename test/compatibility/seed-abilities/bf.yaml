version: 8
name: abilities
timezone: Asia/Tokyo
people:
  ada: { ids: ["chat:owner", "discord:900000000000000042"], owner: true }
  sam: { ids: ["chat:43"] }
channels:
  # abilities.js puts these two programs on the PATH.
  chat:
    send: { command: [provider-send, chat] }
    stream: { command: [provider, chat, stream] }
  # ports.cjs leads this port to the test's own server.
  discord:
    discord: { token: DISCORD_TOKEN, allow: ["900000000000000042"], api_url: "http://127.0.0.1:20006/api" }
sensors:
  code: { git: { path: ../code }, refresh: 0 }
webhooks:
  ci: { assistant: helper, secret: CI_SECRET, prompt: Say what broke., gather: 2h }
webhook_listener: { port: 0 }
assistants:
  helper:
    prompt: prompts/helper.md
    harness: claude
    live: true
    control: true
    abilities: [memory, schedules, files, questions, tasks]
    tools: [Read, "Bash(ls)"]
    ask: [Bash]
    inputs: [{ channel: { name: chat, mode: stream } }, { channel: { name: discord } }]
    post: chat
