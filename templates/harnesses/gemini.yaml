# Gemini CLI has no shell or write tools unless you add them. What it prints is the answer.
command: [gemini, --skip-trust]
