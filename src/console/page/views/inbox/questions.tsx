import type { InboxQuestions } from "../../../routes/inbox.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Section } from "../../components/page.tsx";
import { QuestionCard } from "../../components/question-card.tsx";
import { Await } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { usePages } from "../../data/replies.ts";
import { Origin } from "./origin.tsx";

export function Questions({ count }: { count: number }) {
  const list = usePages<InboxQuestions>("inbox/questions");
  return (
    <Section title={`Waiting for your answer (${count.toLocaleString()})`}>
      <Await reply={list}>
        {(pages) =>
          pages
            .flatMap(({ questions }) => questions)
            .map((question) => (
              <QuestionCard key={question.id} question={question}>
                <Origin id={question.job} chat={question.chat}>
                  <span>
                    Open until <Time at={question.expires} />
                  </span>
                </Origin>
              </QuestionCard>
            ))
        }
      </Await>
      <ShowMore list={list} label="Show more questions" />
    </Section>
  );
}
