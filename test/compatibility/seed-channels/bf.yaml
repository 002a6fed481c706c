version: 8
name: channels
owners: ["telegram:42", "slack:UOWNER", "mail:owner@example.org", "script:owner"]
budget: { runs_per_day: 100 }
channels:
  # ports.cjs leads these ports to the test's own servers.
  telegram:
    telegram: { token: TELEGRAM_TOKEN, allow: [42], groups: [-1007], default: 42, api_url: "http://127.0.0.1:20001" }
  slack:
    slack:
      app_token: SLACK_APP_TOKEN
      bot_token: SLACK_BOT_TOKEN
      allow: [UOWNER]
      groups: [CTEAM]
      default: UOWNER
      api_url: "http://127.0.0.1:20002/api/"
  ntfy:
    ntfy: { topic: news, api_url: "http://127.0.0.1:20003" }
  mail:
    email:
      address: assistant@example.net
      user: assistant@example.net
      password: EMAIL_PASSWORD
      smtp: { host: 127.0.0.1, port: 20004, tls: none }
      imap: { host: 127.0.0.1, port: 20005, tls: none }
      authserv_id: mx.example.net
      allow: [owner@example.org]
      default: owner@example.org
  desktop:
    desktop: { title: Brain }
  script:
    send: { command: [sh, send.sh], idempotent: true }
    read: { command: [cat, inbox.json] }
  # These leave out the optional keys, so that a new default shows. Without its secret, a channel connects nowhere.
  bare-telegram:
    telegram: { token: UNSET, allow: [42] }
  bare-slack:
    slack: { app_token: UNSET, bot_token: UNSET, allow: [UOWNER] }
  bare-ntfy:
    ntfy: { topic: news, token: UNSET }
  bare-mail:
    email:
      address: assistant@example.net
      password: UNSET
      smtp: { host: 127.0.0.1 }
      imap: { host: 127.0.0.1 }
      authserv_id: mx.example.net
      allow: [owner@example.org]
  bare-desktop:
    desktop: {}
sensors:
  parcels:
    command: [sh, count.sh, '[{"id": "p%s", "title": "A parcel", "time": "2027-03-01T09:00:00Z"}]']
chat:
  inputs: [{ channel: { name: script, mode: read } }]
assistants:
  helper:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    inputs: [{ channel: { name: telegram } }, { channel: { name: slack } }, { channel: { name: mail } }]
    post: telegram
    control: true
  lookout:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    schedules:
      builds: { every: 12h, gate: { command: [sh, count.sh, '{"events": [{"key": "build %s"}]}'] } }
      parcels: { every: 12h, gate: { records: [parcels] } }
  to-ntfy:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: ntfy
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-desktop:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: desktop
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-script:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: script
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-bare-telegram:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: bare-telegram
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-bare-slack:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: bare-slack
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-bare-ntfy:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: bare-ntfy
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-bare-mail:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: bare-mail
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  to-bare-desktop:
    prompt: prompts/helper.md
    command: [sh, harness.sh]
    post: bare-desktop
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  claude:
    prompt: prompts/helper.md
    harness: claude
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  codex:
    prompt: prompts/helper.md
    harness: codex
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  pi:
    prompt: prompts/helper.md
    harness: pi
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
  equipped:
    prompt: prompts/helper.md
    harness: claude
    model: haiku
    tools: [Edit, "Bash(git log *)"]
    args: [--verbose]
    learn: true
    schedules: { weekly: { at: "12:30", timezone: UTC, days: [mon] } }
