import { ChevronLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { canGoBack } from "../address.ts";
import type { Children } from "./children.ts";
import { useKeptScroll } from "./kept-scroll.ts";

interface BarProps extends Children {
  title: ComponentChildren;
  /** A line under the title. */
  about?: ComponentChildren;
  /** Makes it the bar of a detail. On a phone it then has a way back, which leads here if nothing came before. */
  back?: string;
}

/** The top of a view or of a detail. Its children are its buttons. */
export function Bar({ title, about, back, children }: BarProps) {
  return (
    <header class="bar">
      {back !== undefined && <Back href={back} />}
      <div class="bar-title">
        {back === undefined ? <h1>{title}</h1> : <h2>{title}</h2>}
        {about && <div class="meta">{about}</div>}
      </div>
      {children}
    </header>
  );
}

function Back({ href }: { href: string }) {
  function goBack(event: Event): void {
    if (!canGoBack()) return;
    event.preventDefault();
    history.back();
  }
  return (
    <a class="button icon back" href={href} onClick={goBack}>
      <ChevronLeft />
      <span class="unseen">Back</span>
    </a>
  );
}

/** A column under a bar, which scrolls and keeps its place under `name`. */
export function Page({ name, children }: Children & { name: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div class="scrolls" tabIndex={0} {...useKeptScroll(name)}>
      <div class="page">{children}</div>
    </div>
  );
}

/** A titled part of a page. `level` is 3 inside a detail, whose own title is 2. */
export function Section({ title, level = 2, children }: Children & { title: ComponentChildren; level?: 2 | 3 }) {
  const Heading = `h${level}` as const;
  return (
    <section class="section">
      <Heading class="label">{title}</Heading>
      {children}
    </section>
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
