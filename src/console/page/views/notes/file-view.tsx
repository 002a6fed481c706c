import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { OpenFile } from "../../../notes/open.ts";
import { sentence } from "../../../sentences.ts";
import { Notice } from "../../components/states.tsx";
import { addressOf } from "../../data/request.ts";
import { withQuery } from "../../urls.ts";
import { nameOf } from "./place.ts";
import { PlainText } from "./plain-text.tsx";

export const fileAddress = (ref: string) => addressOf(withQuery("notes/file", { ref }));

/** An image, or the text of a PDF or an attachment. */
export function FileView({ file: { ref, isImage, text, fault } }: { file: OpenFile }) {
  const [isBroken, setBroken] = useState(false);
  if (fault) return <Notice>{sentence(fault)}</Notice>;
  if (isBroken) return <Notice>This image is damaged, or over 20 MiB.</Notice>;
  if (isImage) return <img src={fileAddress(ref)} alt={nameOf(ref)} onError={() => setBroken(true)} />;
  return (
    <div class="searched">
      <PlainText text={text ?? ""} />
    </div>
  );
}

export function DownloadLink({ file }: { file: string }) {
  return (
    <a class="button" href={fileAddress(file)} download={nameOf(file)}>
      <Download />
      Download
    </a>
  );
}
