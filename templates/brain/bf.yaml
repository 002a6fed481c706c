# yaml-language-server: $schema=.bf/bf.schema.json
# Check this file with `bf validate`.
version: 8
name: {{name}}

# Past this, work waits for midnight. The last fifth is kept for your messages.
budget: {{budget}}

assistants:
  assistant:
    prompt: prompts/assistant.md
    {{harness}}
    # Your /status, /stop and /help are answered at once, and you are told when something needs you.
    control: true
    timeout: 15m
    # How many records of past runs stay in memories/assistant/.
    keep: 500

    # Every scheduled run starts the harness, which may cost money.
    # schedules:
    #   morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }

# To talk to it from your phone: bf channel add telegram
