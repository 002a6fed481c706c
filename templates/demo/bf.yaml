version: 8
name: demo
channels:
  chat:
    send: { command: [{{node}}, channel.mjs, send] }
    stream: { command: [{{node}}, channel.mjs, stream] }
assistants:
  helper:
    prompt: prompts/helper.md
    command: [{{node}}, stand-in.mjs]
    reply: { path: "" }
    inputs:
      - channel: { name: chat, mode: stream }
