import { CircleAlert, type LucideIcon, TriangleAlert } from "lucide-preact";
import type { Children } from "./children.ts";

interface Props extends Children {
  title: string;
  tone: "doubt" | "bad";
  icon?: LucideIcon;
  class?: string;
}

const ICONS = { doubt: TriangleAlert, bad: CircleAlert };

/** A card for something that needs a person. */
export function Concern({ title, tone, icon: Icon = ICONS[tone], class: name = "", children }: Props) {
  return (
    // biome-ignore lint/a11y/useSemanticElements: it is no form, and a page may hold many
    <div class={`card ${tone} ${name}`} role="group" aria-label={title}>
      <strong class="with-icon">
        <Icon />
        {title}
      </strong>
      {children}
    </div>
  );
}
