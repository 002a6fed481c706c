import { useState } from "preact/hooks";
import type { Rule } from "../../../routes/preferences.ts";
import { Badge } from "../../components/badge.tsx";
import { MoreButton } from "../../components/more-button.tsx";
import { Section } from "../../components/page.tsx";
import { Time } from "../../components/time.tsx";
import { linkTo } from "../../urls.ts";
import { RESULTS, times } from "./rule-wording.ts";

const USES_A_PAGE = 20;

export function Signals({ signals }: Pick<Rule, "signals">) {
  return (
    <Section title="What was said" level={3}>
      {signals.length === 0 && <p class="hint">The messages that taught it are no longer kept.</p>}
      {signals.map(({ id, raw, principle, created_at, opposes, ref }) => (
        <blockquote key={id}>
          <p class="as-typed">{raw ?? principle}</p>
          <p class="meta">
            <Time at={created_at} />
            {opposes && <Badge tone="doubt">Against it</Badge>}
            {ref && <a href={linkTo("notes", { ref })}>See where</a>}
          </p>
        </blockquote>
      ))}
    </Section>
  );
}

/** The counts in the rule's own file are as old as the last dream, so these come from the log. */
export function Uses({ evidence }: Pick<Rule, "evidence">) {
  const [shown, setShown] = useState(USES_A_PAGE);
  const count = (wanted: string) => evidence.filter(({ result }) => result === wanted).length;
  const tally = (result: string) => (count(result) === 0 ? "never" : times(count(result)));
  return (
    <Section title="Where it was used" level={3}>
      <p class="hint">
        {evidence.length === 0 ? "Nowhere yet." : `Followed: ${tally("applied")}. Broken: ${tally("violated")}.`}
      </p>
      {evidence.length > 0 && <ul class="lines">{evidence.slice(-shown).reverse().map(Use)}</ul>}
      {evidence.length > shown && (
        <MoreButton onClick={() => setShown(shown + USES_A_PAGE)}>Show earlier uses</MoreButton>
      )}
    </Section>
  );
}

function Use({ result, artifact, ref, note, timestamp }: Rule["evidence"][number]) {
  // A run's record is named by a hash.
  const name = /^\[\[([\w.-]+):[^|]*[0-9a-f]{8}[^|]*\]\]$/.exec(artifact)?.[1];
  const text = name ? `A record of ${name}` : artifact;
  return (
    <li class="use">
      <Badge tone={RESULTS[result].tone}>{RESULTS[result].label}</Badge>
      <span>
        {ref ? <a href={linkTo("notes", { ref })}>{text}</a> : text}
        {note && <span class="hint"> {note}</span>}
      </span>
      <span class="meta">
        <Time at={timestamp} isBrief />
      </span>
    </li>
  );
}
