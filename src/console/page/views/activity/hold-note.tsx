import type { Hold } from "../../../../runtime/reports/holds.ts";
import { sentence } from "../../../sentences.ts";
import { Notice } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { linkTo } from "../../urls.ts";

/** Why a queued job has not started, with a link to what holds it. */
export function HoldNote({ hold: { reason, by, until, needsYou } }: { hold: Hold }) {
  return (
    <Notice tone={needsYou ? "doubt" : "plain"}>
      {by ? `${reason}: ` : sentence(reason)}
      {by && <a href={linkTo("activity", { id: by.id })}>{by.title}</a>}
      {until && (
        <>
          {" "}
          Next try: <Time at={until} />.
        </>
      )}
    </Notice>
  );
}
