# The policy lets Gemini CLI read the brain's files, and change nothing. What it prints is the answer.
# It cannot prevent this: @name in a message sends that file of the brain to the model.
command: [gemini, --skip-trust, --policy, "{{brain}}/gemini-policy.toml"]
