import { useLayoutEffect, useRef } from "preact/hooks";
import { linkTo } from "../../urls.ts";
import { nameOf } from "./place.ts";

/** The way back up from a folder. */
export function FolderPath({ folder, above = [] }: { folder: string; above?: string[] }) {
  const current = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    // The link that led here is gone, and would take the keyboard's place with it.
    if (document.activeElement === document.body) current.current?.focus();
  }, [folder]);
  return (
    <nav class="folder-path" aria-label="Folders above">
      {(folder === "." ? [] : [".", ...above]).map((one) => (
        <a key={one} href={linkTo("notes", { folder: one })}>
          {labelOf(one)}
        </a>
      ))}
      <span aria-current="location" tabIndex={-1} ref={current}>
        {labelOf(folder)}
      </span>
    </nav>
  );
}

const labelOf = (folder: string) => (folder === "." ? "All" : nameOf(folder).replace("..now", "latest"));
