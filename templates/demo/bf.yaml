version: 8
name: demo
owners: ["chat:you"]
channels:
  chat:
    send: { command: [{{node}}, channel.mjs, send] }
    stream: { command: [{{node}}, channel.mjs, stream] }
assistants:
  helper:
    prompt: prompts/helper.md
    command: [{{node}}, stand-in.mjs]
    reply: { path: "" }
    learn: true
    inputs:
      - channel: { name: chat, mode: stream }
