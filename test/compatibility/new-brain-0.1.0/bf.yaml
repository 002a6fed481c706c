# yaml-language-server: $schema=.bf/bf.schema.json
# Check this file with `bf validate`.
version: 8
name: brain

# Past this, work waits for midnight. The last fifth is kept for your messages.
budget: { runs_per_day: 100, usd_per_day: 10 }

assistants:
  assistant:
    prompt: prompts/assistant.md
    # It may search and read the brain, and change nothing. `tools` allows more, such as ["Bash(git log *)"].
    harness: claude
    # Follow the rules in Brain/, and learn new ones from what you say.
    learn: true
    # It can set reminders, which are sent without a model.
    reminders: true
    # Your /status, /stop and /help are answered at once, and you are told when something needs you.
    control: true
    timeout: 15m
    # How many records of past runs stay in memories/assistant/.
    keep: 500
    post: telegram
    inputs:
      - channel:
          name: telegram

    # Every scheduled run starts the harness, which may cost money.
    # schedules:
    #   morning: { at: "08:00", days: [mon, tue, wed, thu, fri] }

# To talk to it from your phone: bf channel add telegram

channels:
  telegram:
    telegram:
      token: TELEGRAM_TOKEN
      default: 42
      api_url: http://127.0.0.1:45425
      allow:
        - "42"

owners:
  - telegram:42
