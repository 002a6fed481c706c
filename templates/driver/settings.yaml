# The agent CLI that it thinks with.
harness: {{harness}}
# It remembers what it did earlier in a chat. With most agent CLIs, you can
# also correct it while it is still working.
live: true
# It learns rules from your corrections, and keeps them in Brain/.
learn: true
# It can set reminders. Sending one does not call the model.
reminders: true
# It can remember facts and keep lists, set schedules, send you files, ask
# you a question while it works, and do long tasks in the background.
abilities: [memory, schedules, files, questions, tasks]
