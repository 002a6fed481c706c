import type { ComponentChildren } from "preact";
import type { TraceEntry } from "../../../../queue/bodies.ts";
import type { QueueItem } from "../../../routes/queue.ts";
import { Fold } from "../../components/fold.tsx";
import { Scroller } from "../../components/page.tsx";
import { Await } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";

type Job = Extract<QueueItem, { assistant: string }>;

/** What only someone who looks for a fault needs. */
export function Internals({ id }: { id: string }) {
  return (
    <div class="internals">
      <Fold title="Prompt">
        <Part id={id} show={({ prompt }) => prompt && <pre>{prompt}</pre>} />
      </Fold>
      <Fold title="Raw output">
        <Part id={id} show={rawOutput} />
      </Fold>
      <Fold title="Hooks and turns">
        <Part id={id} show={({ trace }) => trace && <Trace trace={trace} />} />
      </Fold>
    </div>
  );
}

function rawOutput({ output, harness_error }: Job) {
  const text = [output, harness_error].filter(Boolean).join("\n");
  return text && <pre>{text}</pre>;
}

function Part({ id, show }: { id: string; show(job: Job): ComponentChildren }) {
  const reply = useReply<Job>(`queue/${encodeURIComponent(id)}`);
  return <Await reply={reply}>{(job) => show(job) || <p class="hint">There is none.</p>}</Await>;
}

const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

function Trace({ trace }: { trace: TraceEntry[] }) {
  return (
    <Scroller>
      <table>
        <caption class="unseen">The steps of the last attempt</caption>
        <thead>
          <tr>
            <th>Turn</th>
            <th>Step</th>
            <th>Took</th>
            <th>Outcome</th>
          </tr>
        </thead>
        <tbody>
          {trace.map(({ turn, point, ms, outcome, error }, place) => (
            <tr key={place}>
              <td>{turn}</td>
              <td>{point}</td>
              <td>{duration(ms)}</td>
              <td>{error ?? outcome}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
