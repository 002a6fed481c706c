import type { SendDetail } from "../../../activity/detail.ts";
import { errorSentence } from "../../../sentences.ts";
import type { PageAddress } from "../../address.ts";
import { Section } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { Markdown } from "../../markdown.tsx";
import { counted } from "../../words.ts";
import { Decision } from "./decision.tsx";
import { Facts } from "./facts.tsx";
import { HoldNote } from "./hold-note.tsx";
import { Related } from "./relatives.tsx";

export function SendPage({ send, address }: { send: SendDetail; address: PageAddress }) {
  const { summary, text, document, job } = send;
  return (
    <>
      {summary.state !== "delivered" && <Standing send={send} />}
      <Section title="Text" level={3}>
        <Markdown text={text} headingLevel={4} />
      </Section>
      {document && (
        <Section title={`Attached: ${document.name}`} level={3}>
          <pre>{document.text}</pre>
        </Section>
      )}
      <Related title="The run that it came from" rows={job ? [job] : []} address={address} />
      <Facts item={summary} />
    </>
  );
}

function Standing({ send: { summary, partsSent, nextTry } }: { send: SendDetail }) {
  const { state, error } = summary;
  return (
    <div class="section">
      {state === "pending" && error && <HoldNote hold={{ reason: `It is delayed: ${error}`, until: nextTry }} />}
      {state === "cancelled" && error && <p>Before it was cancelled: {errorSentence(error, false)}</p>}
      {partsSent > 0 && (
        <Notice>
          It is sent in several parts. {counted(partsSent, "part has", "parts have")} arrived, and will not be sent
          again.
        </Notice>
      )}
      <Decision item={summary} />
    </div>
  );
}
