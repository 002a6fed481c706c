version: 8
name: telegram-bot
channels:
  telegram:
    send:
      command: [node, send.mjs]
programs:
  # `bf watch` starts it, and starts it again after a failure.
  bot: { autostart: true }
