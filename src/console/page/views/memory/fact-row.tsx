import type { Facts } from "../../../routes/memory.ts";
import { Action } from "../../components/action.tsx";
import { Badge } from "../../components/badge.tsx";
import { Time } from "../../components/time.tsx";
import { linkToPlace } from "../../urls.ts";
import { counted } from "../../words.ts";

export type Fact = Facts["facts"][number];

export function FactRow({ space, fact, onEdit }: { space: string; fact: Fact; onEdit(): void }) {
  const { version, text, words, under, source } = fact;
  const others = under > 0 ? ` The ${counted(under, "fact")} under it will go too.` : "";
  return (
    <li class="kept">
      <div>
        <p>{text}</p>
        {source && <blockquote class="hint as-typed">{source.quote}</blockquote>}
        <FactOrigin fact={fact} />
      </div>
      <div class="actions">
        {words !== null && (
          <button type="button" class="quiet" onClick={onEdit}>
            Edit<span class="unseen"> {text}</span>
          </button>
        )}
        <Action
          key={version}
          path={`facts/${version}/forget`}
          body={{ space }}
          label="Forget"
          about={text}
          look="quiet"
          confirm={{ title: "Forget this fact?", text: `“${text}”${others}` }}
          done="Forgotten, from the next message on."
        />
      </div>
    </li>
  );
}

function FactOrigin({ fact: { source, date, isInEveryPrompt } }: { fact: Fact }) {
  return (
    <p class="meta">
      {source ? (
        <span>
          Said <Time at={source.time} />
        </span>
      ) : (
        date && <span>{dayInWords(date)}</span>
      )}
      {source?.edited && (
        <span>
          Edited <Time at={source.edited} />
        </span>
      )}
      {source?.chat && <a href={linkToPlace(source.chat)}>Open the chat</a>}
      {!isInEveryPrompt && <Badge tone="doubt">Not always given</Badge>}
    </p>
  );
}

/** A date that was typed by hand may name no day. */
function dayInWords(date: string): string {
  const noon = new Date(`${date}T12:00`);
  return Number.isNaN(noon.getTime()) ? date : noon.toLocaleDateString(undefined, { dateStyle: "medium" });
}
