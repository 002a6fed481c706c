import { RotateCw } from "lucide-preact";
import type { Inbox } from "../../../routes/inbox.ts";
import { errorSentence } from "../../../sentences.ts";
import { Action } from "../../components/action.tsx";
import { Badge } from "../../components/badge.tsx";
import { Concern } from "../../components/concern.tsx";
import { Time } from "../../components/time.tsx";
import { LastLines } from "../activity/decision.tsx";
import { WORDING } from "./trouble-wording.ts";

type Trouble = Inbox["troubles"][number];

export function TroubleCard({ trouble, folder }: { trouble: Trouble; folder: string }) {
  const { kind, name = "", line, cause = line, isUrgent, log } = trouble;
  const wording = WORDING[kind];
  const filled = (text: string) => text.replace(/NAME|FOLDER/g, (word) => (word === "NAME" ? name : folder));
  return (
    <Concern title={filled(wording.title)} tone={isUrgent ? "bad" : "doubt"}>
      <p class="as-typed">{wording.cause ? filled(wording.cause) : errorSentence(cause, log !== "")}</p>
      <LastLines text={log} />
      {wording.advice && <p class="hint">{filled(wording.advice)}</p>}
      <div class="actions">
        <Remedies trouble={trouble} />
        <Times trouble={trouble} />
      </div>
    </Concern>
  );
}

function Remedies({ trouble: { kind, name, failed } }: { trouble: Trouble }) {
  const { tryNow, link } = WORDING[kind];
  const done = kind === "paused" ? "Resumed." : "Trying now. If that works, this leaves the Inbox.";
  return (
    <>
      {tryNow && (
        <Action
          path="inbox/try"
          body={{ kind, name, failed }}
          label={tryNow}
          about={name}
          icon={RotateCw}
          done={done}
        />
      )}
      {kind === "program" && name && <ProgramRemedies name={name} run={failed ? Date.parse(failed) : 0} />}
      {link && (
        <a class="button" href={link.href}>
          {link.label}
        </a>
      )}
    </>
  );
}

function ProgramRemedies({ name, run }: { name: string; run: number }) {
  const path = `programs/${encodeURIComponent(name)}`;
  const shared = { body: { run }, about: name };
  return (
    <>
      <Action {...shared} path={`${path}/start`} label="Restart" icon={RotateCw} done="Restarted." />
      {run > 0 && (
        <Action
          {...shared}
          path={`${path}/stop`}
          label="Leave it stopped"
          done="It stays stopped. You can start it in Agenda."
        />
      )}
    </>
  );
}

function Times({ trouble: { kind, failed, next, isTrying } }: { trouble: Trouble }) {
  if (isTrying) return <Badge tone="busy">Trying now</Badge>;
  if (!failed && !next) return null;
  return (
    <span class="meta">
      {failed && (
        <span>
          Last tried <Time at={failed} />
        </span>
      )}
      {next && (
        <span>
          {kind === "budget" ? "Starts over" : "Next try"} <Time at={next} />
        </span>
      )}
    </span>
  );
}
