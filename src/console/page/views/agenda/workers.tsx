import type { Workers as Reply } from "../../../routes/workers.ts";
import { sentence } from "../../../sentences.ts";
import { Badge } from "../../components/badge.tsx";
import { Section } from "../../components/page.tsx";
import { Await, Notice } from "../../components/states.tsx";
import { counted } from "../../words.ts";
import { usePolled } from "./polled.ts";

export function Workers() {
  // Not live, since every action on the page would then wait for the engine.
  const reply = usePolled<Reply>("workers", 3, false);
  return (
    <Section title="Workers">
      <Await reply={reply}>
        {({ hasEngine, pools, error }) => {
          if (error) return <Notice tone="doubt">The workers cannot be listed. {sentence(error)}</Notice>;
          if (!hasEngine)
            return <p class="hint">Everything runs on this machine. Workers let assistants run on other machines.</p>;
          if (pools.length === 0) return <p class="hint">No worker is connected, and no assistant needs one.</p>;
          return (
            <ul class="lines">
              {pools.map((pool) => (
                <PoolLine key={pool.pool} {...pool} />
              ))}
            </ul>
          );
        }}
      </Await>
    </Section>
  );
}

function PoolLine({ pool, workers, assistants, error }: Reply["pools"][number]) {
  return (
    <li class="stack">
      <div class="actions">
        <strong>{pool}</strong>
        <Badge tone={error ? "bad" : "good"}>{error ? "No worker" : `${workers.length} connected`}</Badge>
      </div>
      {assistants.length > 0 && <p class="hint">Runs {assistants.join(", ")}.</p>}
      {workers.map(({ name, concurrency }) => (
        <p key={name}>
          {name} <span class="hint">takes {counted(concurrency, "run")} at once</span>
        </p>
      ))}
      {error && <Notice tone="doubt">{sentence(error)}</Notice>}
    </li>
  );
}
