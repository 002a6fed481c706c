# Stands in for an agent CLI. It answers with the first line of its prompt, or on a schedule with its own name.
read -r input
cat >/dev/null
[ "$BF_TRIGGER" = schedule ] && input=$BF_PROGRAM
echo "\"$input\"" >>starts.jsonl
echo "Re: $input"
