# yaml-language-server: $schema=.bf/bf.schema.json
# Check this file with `bf validate`, and try it on this machine with `bf doctor`.
version: 8
name: {{name}}

# Schedules, reminders and "today" go by this zone. Without it, they go by the machine's.
{{timezone}}

# Past this, work waits for midnight. The last fifth is kept for your messages.
# usd_per_day suits an API key. Under a subscription it would count dollars that you do not pay.
budget: {{budget}}

# Without this, old chat history and attachments are deleted after about a month.
keep_conversations: true

{{transcribe}}

{{workers}}chat:
  # It answers `bf chat` and the console, and the hooks in programs/chat/hooks/ apply to it.
  assistant: assistant

assistants:
  assistant:
    prompt: prompts/assistant.md
    {{harness}}
    # Your /status, /stop and /help are answered at once, and you are told when something needs you.
    control: true
    timeout: 15m

    # Every scheduled run starts the harness, which may cost money.
    # schedules:
    #   morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }

# To talk to it from your phone: bf channel add telegram
