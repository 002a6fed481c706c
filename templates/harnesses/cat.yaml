# A stand-in that answers with its own prompt. Put your agent CLI here, such as [claude, --print].
command: [cat]
