import type { ComponentChildren } from "preact";
import type { Children } from "./children.ts";

interface Props extends Children {
  href: string;
  isCurrent: boolean;
  title: ComponentChildren;
  /** At the end of the title's line, such as a time. */
  aside?: ComponentChildren;
  excerpt?: ComponentChildren;
}

/** Belongs in a `<ul class="rows">`. Its children are a last line of small print. */
export function Row({ href, isCurrent, title, aside, excerpt, children }: Props) {
  return (
    <li>
      <a class="row" href={href} aria-current={isCurrent || undefined}>
        <span class="row-head">
          <span class="title">{title}</span>
          {aside && <span class="meta">{aside}</span>}
        </span>
        {excerpt && <span class="excerpt">{excerpt}</span>}
        {children && <span class="meta">{children}</span>}
      </a>
    </li>
  );
}
