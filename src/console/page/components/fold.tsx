import { useState } from "preact/hooks";
import type { Children } from "./children.ts";

/** Its children are rendered only while it is open, so what they show is not fetched before. */
export function Fold({ title, class: name, children }: Children & { title: string; class?: string }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class={name} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && children}
    </details>
  );
}
