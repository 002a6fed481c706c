import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { sentence } from "../../sentences.ts";
import type { Loaded } from "../data/replies.ts";
import { Unreachable, WrongToken } from "../data/request.ts";
import type { Children } from "./children.ts";

export function Empty({ icon: Icon, title, children }: Children & { icon?: LucideIcon; title: string }) {
  return (
    <div class="empty">
      {Icon && <Icon />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

const ICONS = { plain: Info, doubt: TriangleAlert, bad: CircleAlert };

/** A remark or a warning. A bad one is read out at once. */
export function Notice({ tone = "plain", children }: Children & { tone?: keyof typeof ICONS }) {
  const Icon = ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** An error of the server's, if there is one. */
export function Fault({ message }: { message?: string | null }) {
  return message ? <Notice tone="bad">{sentence(message)}</Notice> : null;
}

function Loading() {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

/** Its children once there is data, and until then that it is loading or why it cannot be had. */
export function Await<Reply>({ reply, children }: { reply: Loaded<Reply>; children(data: Reply): ComponentChildren }) {
  const { data, error } = reply;
  // The page says at its top that it is cut off.
  const fault = error instanceof Unreachable || error instanceof WrongToken ? undefined : error?.message;
  return (
    <>
      <Fault message={fault} />
      {data === undefined ? !fault && <Loading /> : children(data)}
    </>
  );
}
