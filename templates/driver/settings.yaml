harness: {{harness}}
# A conversation is one session: it remembers what it did, and a follow-up steers it as it works.
live: true
# Follow the rules in Brain/, and learn new ones from what you say.
learn: true
# It can set reminders, which are sent without a model.
reminders: true
# It can ask you a question in the middle of its work.
abilities: [questions]
