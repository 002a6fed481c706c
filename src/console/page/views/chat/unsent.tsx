import { Fault } from "../../components/states.tsx";
import { useDraft } from "../../data/draft.ts";
import { Markdown } from "../../markdown.tsx";
import { UnsentFiles } from "../files/draft-file-list.tsx";
import { putBack } from "../files/draft-files.ts";
import { discard, type Outgoing, outbox } from "./outbox.ts";

const STATES = {
  sending: "Sending…",
  waiting: "Not confirmed yet. It will be sent, only once, when bf watch is back.",
  refused: "Not sent",
  accepted: "Sent",
  answered: "A command, which the assistant does not see",
};

/** What this tab has sent, and the chat's history does not hold. `shown` are the ids of the messages that it does. */
export function Unsent({ chat, draft, shown }: { chat: string; draft: string; shown: (string | null)[] }) {
  const messages = outbox.use().filter((one) => one.chat === chat && !shown.includes(one.id));
  return (
    <>
      {messages.map((message) => (
        <Message key={message.id} message={message} draft={draft} />
      ))}
    </>
  );
}

function Message({ message: { id, text, files, state, words }, draft }: { message: Outgoing; draft: string }) {
  const [typed, setTyped] = useDraft(draft, "");
  function takeBack(): void {
    setTyped([text, typed].filter(Boolean).join("\n"));
    putBack(draft, files);
    discard(id);
  }
  return (
    <>
      <article class="message user">
        <UnsentFiles files={files} />
        {text && <p class="bubble as-typed">{text}</p>}
        <div class="meta">{STATES[state]}</div>
        {state === "refused" && (
          <>
            <Fault message={words} />
            <button type="button" onClick={takeBack}>
              Edit it
            </button>
          </>
        )}
      </article>
      {state === "answered" && (
        <article class="message bf">
          <div class="note">
            <Markdown text={words ?? ""} />
          </div>
        </article>
      )}
    </>
  );
}
