# yaml-language-server: $schema=.bf/bf.schema.json
# Check this file with `bf validate`.
version: 8
name: {{name}}

assistants:
  assistant:
    prompt: prompts/assistant.md
    {{harness}}
    timeout: 15m
    # How many records of past runs stay in memories/assistant/.
    keep: 500

    # Answer the messages of a channel, and post there when nobody asked:
    # inputs:
    #   - channel: { name: chat, mode: stream }
    # post: chat

    # Every scheduled run starts the harness, which may cost money.
    # schedules:
    #   morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }

# A channel is a script of yours that sends and receives messages:
# channels:
#   chat:
#     send: { command: [node, channels/chat.mjs, send] }
#     stream: { command: [node, channels/chat.mjs, stream] }
