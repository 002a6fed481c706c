import { Play, Square } from "lucide-preact";
import type { ProgramLog, Programs as Reply } from "../../../routes/programs.ts";
import { Action } from "../../components/action.tsx";
import { Badge, type Tone } from "../../components/badge.tsx";
import { Fold } from "../../components/fold.tsx";
import { Section } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { counted } from "../../words.ts";
import { fullTime } from "./clock.ts";
import { usePolled } from "./polled.ts";

type Program = Reply["programs"][number];

const STATES: Record<Program["state"], [string, Tone]> = {
  "never run": ["Not run yet", "plain"],
  running: ["Running", "busy"],
  finished: ["Finished", "good"],
  failed: ["Failed", "bad"],
  stopped: ["Stopped", "plain"],
};

export function Programs() {
  return (
    <Section title="Programs">
      <Await reply={usePolled<Reply>("programs", 2)}>
        {({ programs }) =>
          programs.length === 0 ? (
            <p class="hint">
              There are no programs. A program is your own code, in a folder under programs/ in the brain.
            </p>
          ) : (
            <ul class="lines">
              {programs.map((program) => (
                <ProgramLine key={program.name} {...program} />
              ))}
            </ul>
          )
        }
      </Await>
    </Section>
  );
}

function ProgramLine(program: Program) {
  const { name, state, started, canStart } = program;
  const [words, tone] = STATES[state];
  const action = { body: { run: program.run }, about: name };
  const warning = { title: `Stop ${name}?`, text: "Any agent that is working for it is stopped too." };
  return (
    <li class="stack" tabIndex={-1}>
      <div class="line-head">
        <span class="actions">
          <strong>{name}</strong>
          {(canStart || started) && <Badge tone={tone}>{words}</Badge>}
        </span>
        {state === "running" && (
          <Action
            {...action}
            path={`programs/${name}/stop`}
            label="Stop"
            icon={Square}
            confirm={warning}
            done="Stopped."
          />
        )}
        {state !== "running" && canStart && (
          <Action {...action} path={`programs/${name}/start`} label="Start" icon={Play} done="Started." />
        )}
      </div>
      <p class="hint">{describe(program)}</p>
      {started && (
        <Fold title="What it printed" class="folded">
          <Log name={name} />
        </Fold>
      )}
    </li>
  );
}

function describe({ answersChat, canStart, autostart, when, started }: Program): string {
  const parts = [
    answersChat && "Answers your chats.",
    !answersChat && !canStart && "It has no main.ts, so it does not run by itself.",
    autostart && "Starts with bf watch, and again after a failure.",
    when && `Scheduled: ${when}.`,
    started && `Last started on ${fullTime(started)}.`,
  ];
  return parts.filter(Boolean).join(" ") || "Runs when it is started.";
}

function Log({ name }: { name: string }) {
  return (
    <Await reply={usePolled<ProgramLog>(`programs/${name}/log`, 2)}>
      {({ text, earlierLines, file }) => (
        <>
          {earlierLines > 0 && (
            <p class="hint">
              {file} contains {counted(earlierLines, "earlier line")}.
            </p>
          )}
          <pre>{text || "Nothing."}</pre>
        </>
      )}
    </Await>
  );
}
