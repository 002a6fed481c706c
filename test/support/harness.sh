# A stand-in harness that a test steers through files in `harness/NAME/`: sh harness.sh NAME
# It answers "re: " and the prompt's first line. Its loops end once the scratch folder is gone.
folder="$PWD/harness/$1"
cat >"$folder/prompt.$$"
IFS= read -r input <"$folder/prompt.$$"

# Whether the test asked for a behaviour, on every run or on this input.
asked() { [ -e "$folder/$1" ] || [ -e "$folder/$1.$input" ]; }

helper=null
if asked litter; then
  trap '' TERM
  while [ -d "$folder" ]; do sleep 0.2; done &
  helper=$!
  trap - TERM
fi
printf '{"job":"%s","trigger":"%s","pid":%s,"helper":%s}\n' "$BF_JOB" "$BF_TRIGGER" $$ $helper >>"$folder/runs.jsonl"

while asked hold; do sleep 0.05; done
if asked fail; then exit 1; fi
if asked mute; then exit 0; fi
printf 're: %s\n' "$input"
