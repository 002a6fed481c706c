import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Loaded, refresh, request } from "./server.ts";

type Children = { children: ComponentChildren };

const TONES: Record<string, string[]> = {
  bad: ["failed", "violated"],
  doubt: ["uncertain", "quarantine"],
  busy: ["running", "sending", "pinned"],
  good: ["done", "delivered", "confirmed", "finished", "applied"],
};

export function Badge({ state, label = state }: { state: string; label?: string }) {
  const tone = Object.keys(TONES).find((one) => TONES[one]?.includes(state)) ?? "plain";
  return <span class={`badge ${tone}`}>{label}</span>;
}

export function Time({ at }: { at: string }) {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ weekday: "short", month: "short", day: "numeric" } as const);
  return <time dateTime={at}>{date.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" })}</time>;
}

export function Empty({ title, children }: Children & { title: string }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Fault({ message }: { message?: string }) {
  return message ? (
    <p class="fault" role="alert">
      {sentence(message)}
    </p>
  ) : null;
}

export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text
    .slice(1)
    .trim()
    .replace(/(?<![.?!])$/, ".")}`;
}

/** Its children once there is data, and until then that it is loading or why it cannot be had. */
export function Await<Reply>({ reply, children }: { reply: Loaded<Reply>; children(data: Reply): ComponentChildren }) {
  if (reply.data) return <>{children(reply.data)}</>;
  return reply.error ? (
    <Fault message={reply.error} />
  ) : (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

/** A list beside what is chosen in it. A phone shows one of the two. */
export function Split({
  list,
  children,
  chosen,
  back,
}: Children & { list: ComponentChildren; chosen: string | null; back: string }) {
  const detail = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (chosen !== null && !detail.current?.contains(document.activeElement)) detail.current?.focus();
  }, [chosen]);
  return (
    <div class={`split ${chosen === null ? "" : "open"}`}>
      <div class="list">{list}</div>
      <div class="detail" ref={detail} tabIndex={-1} key={chosen}>
        <a class="back" href={back}>
          ← Back
        </a>
        {children}
      </div>
    </div>
  );
}

export function Row({
  href,
  isCurrent,
  title,
  children,
}: Children & { href: string; isCurrent: boolean; title: ComponentChildren }) {
  return (
    <li>
      <a class="row" href={href} aria-current={isCurrent || undefined}>
        <span class="title">{title}</span>
        <span class="meta">{children}</span>
      </a>
    </li>
  );
}

/** Nothing, when it has no rows. */
export function Group({ title, rows }: { title: string; rows: ComponentChildren[] }) {
  return rows.length === 0 ? null : (
    <section>
      <h2 class="group">{title}</h2>
      <ul class="rows">{rows}</ul>
    </section>
  );
}

/** Posts to `path`. With `question`, it asks first. */
export function Action({
  path,
  label,
  question,
  isMain,
}: {
  path: string;
  label: string;
  question?: string;
  isMain?: boolean;
}) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  function act() {
    if (state.isBusy || (question && !confirm(question))) return;
    setState({ isBusy: true });
    request(path, {})
      .then(
        () => setState({}),
        ({ message }) => setState({ error: message }),
      )
      .finally(refresh);
  }
  return (
    <>
      <button type="button" class={isMain ? "main" : ""} aria-disabled={state.isBusy} onClick={act}>
        {label}
      </button>
      <Fault message={state.error} />
    </>
  );
}

export const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
