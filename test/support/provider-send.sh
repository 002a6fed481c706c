# The sending side of provider.cjs, in sh because it starts for every message: sh provider-send.sh NAME
folder="provider/$1"
# A bf that was killed just after starting us has written no request.
IFS= read -r request || exit 1
trouble=
if [ -e "$folder/trouble" ]; then read -r trouble <"$folder/trouble"; fi

printf '%s\n' "$request" >>"$folder/tries.jsonl"
if [ "$trouble" = refuse ]; then exit 1; fi
printf '%s\n' "$request" >>"$folder/sent.jsonl"
if [ "$trouble" = lose-receipt ]; then exit 1; fi
if [ "$trouble" = hang ]; then exec sleep 600; fi

# The id comes first and the conversation after the text, which is slow to search through from its start.
id=${request#'{"id":"'}
conversation=
case $request in *'"conversation":"'*) conversation=${request##*'"conversation":"'} ;; esac
conversation=${conversation%%'",'*}
conversation=${conversation%'"}'}
printf '{"id":"sent-%s","conversation":"%s"}\n' "${id%%'",'*}" "${conversation:-home}"
