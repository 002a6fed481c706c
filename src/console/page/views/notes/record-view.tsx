import { Activity, MessageCircle } from "lucide-preact";
import type { OpenRecord } from "../../../notes/record.ts";
import type { Origin } from "../../../routes/notes.ts";
import { Markdown } from "../../markdown.tsx";
import { linkTo } from "../../urls.ts";
import { PlainText } from "./plain-text.tsx";
import { Properties } from "./properties.tsx";

/** A mail, an event, a past answer, or whatever else a sensor has collected. */
export function RecordView({ opened }: { opened: OpenRecord & { origin?: Origin } }) {
  const { title, text, asked, properties, isMarkdown, origin } = opened;
  return (
    <>
      {origin && <OriginLinks {...origin} />}
      {asked ? (
        <blockquote class="request searched">
          <PlainText text={asked} />
        </blockquote>
      ) : (
        !origin && <h3 class="record-title searched">{title}</h3>
      )}
      {properties.length > 0 && <Properties properties={properties} />}
      <div class="searched">
        {isMarkdown ? <Markdown text={text} headingLevel={origin ? 3 : 4} /> : <PlainText text={text} />}
      </div>
      {origin && !text && <p class="hint">The assistant had nothing to say.</p>}
    </>
  );
}

function OriginLinks({ job, chat }: Origin) {
  return (
    <div class="actions">
      {chat && (
        <a class="button" href={linkTo("chats", chat)}>
          <MessageCircle />
          Open the chat
        </a>
      )}
      {job ? (
        <a class="button" href={linkTo("activity", { id: job })}>
          <Activity />
          See what it did
        </a>
      ) : (
        <p class="hint">The details of this run are no longer kept.</p>
      )}
    </div>
  );
}
