import type { InboxUndecided } from "../../../routes/inbox.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Section } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { usePages } from "../../data/replies.ts";
import { counted } from "../../words.ts";
import { Decision } from "../activity/decision.tsx";
import { Origin } from "./origin.tsx";

/** The jobs and sends that failed, or may have. */
export function Undecided({ count }: { count: number }) {
  const list = usePages<InboxUndecided>("inbox/undecided");
  return (
    <Section title={`Retry or cancel (${count.toLocaleString()})`}>
      <Await reply={list}>
        {(pages) => pages.flatMap(({ items }) => items).map((one) => <Item key={one.item.id} {...one} />)}
      </Await>
      <ShowMore list={list} />
    </Section>
  );
}

function Item({ item, title, text, from, joined, chat }: InboxUndecided["items"][number]) {
  return (
    <Decision item={item} about={title}>
      <blockquote class="as-typed">{text}</blockquote>
      <Origin id={item.id} chat={chat}>
        {from && <span>{from}</span>}
        {joined > 0 && <span>with {counted(joined, "later message")}</span>}
        <Time at={item.created} />
      </Origin>
    </Decision>
  );
}
