# Stands in for a provider, which is down while there is a file `offline`.
[ -e offline ] && exit 1
printf '%s\n' "$(cat)" >>sent.jsonl
echo '{ "id": "receipt", "conversation": "home" }'
