import type { LucideIcon } from "lucide-preact";
import { useState } from "preact/hooks";
import { refresh } from "../data/replies.ts";
import { request } from "../data/request.ts";
import { messageOf } from "../words.ts";
import { Dialog } from "./dialog.tsx";
import { useFocusKept } from "./focus-kept.ts";
import { announce, announceFault } from "./toast.tsx";

interface Props<Reply> {
  path: string;
  body?: object;
  label: string;
  /** A screen reader hears it after the label, to tell this button from others with the same label. */
  about?: string;
  icon?: LucideIcon;
  look?: "main" | "quiet" | "danger";
  /** Asked first, in a dialog. */
  confirm?: { title: string; text?: string };
  /** Announced when it has worked. */
  done?: string | ((reply: Reply) => string);
  onDone?(reply: Reply): void;
}

/** Posts, and resolves once the page shows the outcome. */
export async function post<Reply>(path: string, body: object = {}): Promise<Reply> {
  return request<Reply>(path, body).finally(refresh);
}

/** A button that posts to `path`. */
export function Action<Reply>({ path, body, label, about, icon: Icon, look, confirm, done, onDone }: Props<Reply>) {
  const [state, setState] = useState<"idle" | "confirming" | "busy">("idle");
  const button = useFocusKept();

  async function act(): Promise<void> {
    setState("busy");
    try {
      const reply = await post<Reply>(path, body);
      if (done) announce(typeof done === "string" ? done : done(reply));
      onDone?.(reply);
    } catch (error) {
      announceFault(messageOf(error));
    }
    setState("idle");
  }

  function press({ detail: clicks }: MouseEvent): void {
    // By the second click of two, the button may stand for the next attempt, or for the opposite.
    if (state !== "idle" || clicks > 1) return;
    if (confirm) setState("confirming");
    else void act();
  }

  return (
    <>
      <button type="button" ref={button} class={look} aria-disabled={state === "busy"} onClick={press}>
        {Icon && <Icon />}
        {label}
        {about && <span class="unseen"> {about}</span>}
      </button>
      {confirm && state === "confirming" && (
        <Dialog
          title={confirm.title}
          action={label}
          isDanger={look !== "main"}
          onClose={(isSubmitted) => (isSubmitted ? act() : setState("idle"))}
        >
          {confirm.text && <p>{confirm.text}</p>}
        </Dialog>
      )}
    </>
  );
}
