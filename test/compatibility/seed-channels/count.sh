# Stands in for a sensor or a gate: prints its argument with the number of this run, which it keeps in its state.
count=$(($(cat "$BF_STATE_DIR/count" 2>/dev/null) + 1))
echo "$count" >"$BF_STATE_DIR/count"
printf "$1" "$count"
