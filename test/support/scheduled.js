import { createChat } from "./chat.js";

/** A chat whose assistant `helper` takes no input and has the given schedules. Its clock starts at noon on a Monday. */
export function createScheduled(schedules, { assistant, ...rest } = {}) {
  const chat = createChat({ assistant: { inputs: [], post: undefined, schedules, ...assistant }, ...rest });
  const { brain, harness } = chat;
  brain.setClock("2027-03-01T12:00:00Z");
  return {
    ...chat,
    /** Lets `seconds` pass, runs one `bf update`, and gives its rows for assistants. */
    async after(seconds, options) {
      brain.advance(seconds);
      return (await brain.bf(["update"], options)).json?.assistants;
    },
    /** What each start of the harness was told. */
    contexts: () => harness.runs().map((run) => run.context),
  };
}

export const secondsBetween = (start, end) => (Date.parse(end) - Date.parse(start)) / 1000;

// Reports each line of the file `feed` once, and keeps its cursor in its state folder.
// While the file `stall` exists, it hangs after moving the cursor, with its pid in `stalled`.
const cursorGate = `
  read -r seen <"$BF_STATE_DIR/cursor" || seen=0
  count=0 events=
  while read -r key; do
    count=$((count + 1))
    if [ $count -gt $seen ]; then events="$events\${events:+,}{\\"key\\":\\"$key\\"}"; fi
  done <feed
  echo $count >"$BF_STATE_DIR/cursor"
  if [ -e stall ]; then echo $$ >stalled; fi
  while [ -e stall ]; do sleep 0.05; done
  echo "{\\"events\\":[$events]}"`;

/** The same with one schedule, behind that gate. */
export function createFed(options) {
  const fed = createScheduled({ news: { every: 3600, gate: { command: ["sh", "-c", cursorGate] } } }, options);
  return {
    ...fed,
    feed: (...keys) => fed.brain.write("feed", `${keys.join("\n")}\n`),
    /** The keys that each start of the harness was told of. */
    heard: () => fed.contexts().map(({ events }) => events.map(({ key }) => key)),
  };
}
