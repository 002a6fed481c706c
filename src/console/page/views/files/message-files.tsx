import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { ShownFile } from "../../../files/shown.ts";
import { sentence } from "../../../sentences.ts";
import { addressOf } from "../../data/request.ts";
import { FileLabel, kindAndSize } from "./file-label.tsx";

export function MessageFiles({ files }: { files: ShownFile[] }) {
  if (files.length === 0) return null;
  return (
    <ul class="message-files" aria-label="Files">
      {files.map((file, place) => (
        <li key={place}>
          {file.fault === undefined ? (
            <Kept {...file} />
          ) : (
            <span class="file">
              <FileLabel name={file.name} hasFault>
                {sentence(file.fault)}
              </FileLabel>
            </span>
          )}
        </li>
      ))}
    </ul>
  );
}

function Kept({ name, path, size, type }: Extract<ShownFile, { path: string }>) {
  const [isDamaged, setDamaged] = useState(false);
  const address = addressOf(path);
  const media = { src: address, onError: () => setDamaged(true) };
  if (type?.startsWith("image/") && !isDamaged) {
    return (
      <a class="picture" href={address} target="_blank" rel="noreferrer" title={name}>
        <img alt={name} loading="lazy" {...media} />
      </a>
    );
  }
  return (
    <>
      <a class="file" href={address} download={name}>
        <FileLabel name={name} type={type}>
          {kindAndSize(name, size)}
        </FileLabel>
        <Download />
      </a>
      {type?.startsWith("audio/") && !isDamaged && <audio controls preload="none" aria-label={name} {...media} />}
    </>
  );
}
