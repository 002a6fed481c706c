import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Loaded, refresh, request } from "./server.ts";

export type Children = { children: ComponentChildren };

const TONES: Record<string, string[]> = {
  bad: ["failed", "violated"],
  doubt: ["uncertain", "quarantine", "asking"],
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
  const rest = text.slice(1).trim();
  const fullStop = /[.?!]$/.test(rest) ? "" : ".";
  return text.charAt(0).toUpperCase() + rest + fullStop;
}

/** Its children once there is data, and until then that it is loading or why it cannot be had. */
export function Await<Reply>({ reply, children }: { reply: Loaded<Reply>; children(data: Reply): ComponentChildren }) {
  if (reply.data) return <>{children(reply.data)}</>;
  return reply.error ? <Fault message={reply.error} /> : <Loading />;
}

export function Loading() {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

/** Scrolls sideways where its table is too wide. */
export function Scroller({ children }: Children) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="scroller" tabIndex={0}>
      {children}
    </div>
  );
}

type ActionProps = { path: string; label: string; body?: object; question?: string; isMain?: boolean };

/** Posts to `path`. With `question`, it asks first. */
export function Action({ path, label, body = {}, question, isMain }: ActionProps) {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const button = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const element = button.current;
    // A button that has done its work disappears, and would take the keyboard's place with it.
    return () => {
      if (element === document.activeElement) element?.closest<HTMLElement>(".detail")?.focus();
    };
  }, []);
  function act() {
    if (state.isBusy || (question && !confirm(question))) return;
    setState({ isBusy: true });
    request(path, body)
      .then(
        () => setState({}),
        ({ message }) => setState({ error: message }),
      )
      .finally(refresh);
  }
  return (
    <>
      <button type="button" ref={button} class={isMain ? "main" : ""} aria-disabled={state.isBusy} onClick={act}>
        {label}
      </button>
      <Fault message={state.error} />
    </>
  );
}

export const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;

export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
