# yaml-language-server: $schema=.bf/bf.schema.json
# Your assistant's settings. A running bf picks up a change when you save it.
# `bf validate` finds mistakes here, and `bf doctor` tests it all on this machine.
version: 8
name: {{name}}

# Schedules, reminders and "today" go by this time zone, or else by the machine's.
{{timezone}}

# The most that it may use in a day. Past that, work waits for midnight. The last
# fifth is kept for your own messages. Use usd_per_day only with an API key: with
# a subscription, it would count dollars that you do not pay.
budget: {{budget}}

# Without this, chats and attachments are deleted after about a month.
keep_conversations: true

{{transcribe}}

{{workers}}chat:
  # The assistant that answers in `bf chat` and in the web console. Any hooks that
  # you put in programs/chat/hooks/ apply to it.
  assistant: assistant

assistants:
  assistant:
    # Edit this file to change how it behaves and talks.
    prompt: prompts/assistant.md
    {{harness}}
    # You can send /status, /stop and /help, and it tells you when it needs you.
    control: true
    # It is stopped if one answer takes longer than this.
    timeout: 15m

    # You can ask for a schedule in a chat, or write one here. Each scheduled run
    # calls the model, which may cost money.
    # schedules:
    #   morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }

# `bf channel add telegram` connects your phone, and writes its settings below.
