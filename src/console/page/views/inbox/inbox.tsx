import { CircleCheck } from "lucide-preact";
import type { Inbox } from "../../../routes/inbox.ts";
import { sentence } from "../../../sentences.ts";
import { Bar, Page, Section } from "../../components/page.tsx";
import { Await, Empty, Notice } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { counted } from "../../words.ts";
import { Questions } from "./questions.tsx";
import { TroubleCard } from "./trouble-card.tsx";
import { Undecided } from "./undecided.tsx";

export function InboxView() {
  const reply = useReply<Inbox>("inbox");
  const count = reply.data ? countOf(reply.data) : 0;
  return (
    <>
      <Bar title="Inbox" about={count > 0 && `${counted(count, "thing needs", "things need")} you`} />
      <Page name="inbox">
        <Await reply={reply}>{(inbox) => <Sections inbox={inbox} />}</Await>
      </Page>
    </>
  );
}

const countOf = ({ troubles, questions, undecided }: Inbox) => troubles.length + questions + undecided;

function Sections({ inbox }: { inbox: Inbox }) {
  const { questions, undecided, warnings } = inbox;
  return (
    <>
      {countOf(inbox) === 0 && (
        <Empty icon={CircleCheck} title="Nothing needs you">
          Questions, failures and anything that has stopped working will wait for you here.
        </Empty>
      )}
      <Troubles title="Holding up answers" inbox={inbox} isUrgent />
      {questions > 0 && <Questions count={questions} />}
      {undecided > 0 && <Undecided count={undecided} />}
      <Troubles title="Not working" inbox={inbox} isUrgent={false} />
      {warnings.length > 0 && (
        <Section title="Worth knowing">
          {warnings.map((warning) => (
            <Notice key={warning}>{sentence(warning)}</Notice>
          ))}
        </Section>
      )}
    </>
  );
}

function Troubles({ title, inbox, isUrgent }: { title: string; inbox: Inbox; isUrgent: boolean }) {
  const troubles = inbox.troubles.filter((trouble) => trouble.isUrgent === isUrgent);
  if (troubles.length === 0) return null;
  return (
    <Section title={title}>
      {troubles.map((trouble) => (
        <TroubleCard key={trouble.line} trouble={trouble} folder={inbox.folder} />
      ))}
    </Section>
  );
}
