# Codex may read and change nothing. What it prints is the answer.
command: [codex, exec, --skip-git-repo-check, --sandbox, read-only, -c, approval_policy=never, "-"]
