import { useState } from "preact/hooks";
import type { Replies } from "../../replies.ts";
import { Action } from "../parts.tsx";

type Question = Replies["chat"]["questions"][number];

export function OpenQuestion({ question }: { question: Question }) {
  const { id, kind, heading, subject, why, origin, message, always } = question;
  const path = `questions/${encodeURIComponent(id)}`;
  return (
    <section class="advice" aria-label="It waits for your answer">
      <strong>{heading}</strong>
      <pre>{subject}</pre>
      {why && (
        <p>
          A hook says: <code>{why}</code>
        </p>
      )}
      <p class="hint">
        Started by {origin} {message && <code>{message}</code>}
      </p>
      {kind === "choice" && <Answer path={`${path}/answer`} choices={question.choices ?? []} />}
      <div class="actions">
        {kind !== "choice" && <Action path={`${path}/allow`} label="Allow" isMain />}
        {always && <Action path={`${path}/always`} label="Always" question={`Allow it from now on, ${always}?`} />}
        <Action path={`${path}/deny`} label="Deny" />
      </div>
    </section>
  );
}

function Answer({ path, choices }: { path: string; choices: string[] }) {
  const [text, setText] = useState("");
  return (
    <div class="actions">
      {choices.map((choice, index) => (
        <Action key={choice} path={path} body={{ text: `#${index + 1}` }} label={choice} />
      ))}
      <input aria-label="Your answer" value={text} onInput={({ currentTarget }) => setText(currentTarget.value)} />
      <Action path={path} body={{ text }} label="Answer" isMain />
    </div>
  );
}
