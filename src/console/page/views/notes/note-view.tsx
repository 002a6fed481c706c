import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { OpenNote } from "../../../notes/open.ts";
import { Notice } from "../../components/states.tsx";
import { Blocks } from "../../markdown/blocks.tsx";
import { blocksOf } from "../../markdown/html.ts";
import { fileAddress } from "./file-view.tsx";
import type { Shown } from "./place.ts";
import { Properties } from "./properties.tsx";

export function NoteView({ note, shown }: { note: OpenNote; shown: Shown }) {
  const body = useRef<HTMLDivElement>(null);
  const linked = useMemo(() => ({ ...note, kept: shown }), [note, shown.q, shown.folder]);
  const blocks = useMemo(() => blocksOf(linked, 3), [linked]);
  useLayoutEffect(() => {
    for (const image of body.current?.querySelectorAll<HTMLImageElement>("img:not([src])") ?? []) load(image);
  }, [blocks]);
  return (
    <>
      {note.properties.length > 0 && <Properties properties={note.properties} note={linked} />}
      {note.unread !== undefined && (
        <Notice tone="doubt">
          The properties at the top of this note could not be read, so they are shown as written.
          <pre class="searched">{note.unread}</pre>
        </Notice>
      )}
      {blocks.length === 0 && <p class="hint">This note has no text.</p>}
      <div class="searched" ref={body}>
        <Blocks blocks={blocks} />
      </div>
    </>
  );
}

/** The sanitiser lets no source through, so an image can only be a file of the vault. */
function load(image: HTMLImageElement): void {
  const { file = "" } = image.dataset;
  image.onerror = () => {
    const remark = { className: "hint", textContent: `(${file} is damaged, or over 20 MiB.)` };
    image.replaceWith(Object.assign(document.createElement("span"), remark));
  };
  image.src = fileAddress(file);
}
