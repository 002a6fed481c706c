# Stands in for an agent CLI. It notes each start, and answers by the first line of its prompt.
read -r input
cat >/dev/null
case "$BF_TRIGGER" in
  schedule) input="the schedule since $BF_START" ;;
  wake) input="the wake" ;;
esac
echo "\"$input\"" >>starts.jsonl

wake=null
remind=
case "$input" in
  Count*) echo "Three." && exit ;;
  Break*) [ -e mended ] || exit 1 ;;
  Remind*)
    wake='{"in": 3600, "reason": "Look for the parcel."}'
    remind='{"at": "2027-03-01T13:30:00Z", "text": "Tea"}'
    ;;
esac
echo "{\"say\": \"Re: $input\", \"wake\": $wake, \"remind\": [$remind], \"unremind\": []}"
