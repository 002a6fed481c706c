import { X } from "lucide-preact";
import { sentence } from "../../../sentences.ts";
import { addressOf } from "../../data/request.ts";
import { type DraftFile, removeFile, underWay, useDraftFiles } from "./draft-files.ts";
import { FileLabel, kindAndSize } from "./file-label.tsx";

/** `onRemoved` gives the focus a new place. */
export function DraftFileList({ draft, onRemoved }: { draft: string; onRemoved(): void }) {
  const files = useDraftFiles(draft);
  if (files.length === 0) return null;
  function remove(file: DraftFile): void {
    removeFile(draft, file);
    onRemoved();
  }
  return (
    <ul class="draft-files" aria-label="Files to send">
      {files.map((file) => (
        <li key={file.key} class="file">
          <DraftFileLabel file={file} done={underWay.get(file.key)?.done} />
          <button type="button" class="icon" aria-label={`Remove ${file.name}`} onClick={() => remove(file)}>
            <X />
          </button>
        </li>
      ))}
    </ul>
  );
}

/** Those of a message that is on its way. */
export function UnsentFiles({ files }: { files: DraftFile[] }) {
  if (files.length === 0) return null;
  return (
    <ul class="message-files" aria-label="Files">
      {files.map((file) => (
        <li key={file.key} class="file">
          <DraftFileLabel file={file} />
        </li>
      ))}
    </ul>
  );
}

function DraftFileLabel({ file: { name, size, uploaded, fault }, done }: { file: DraftFile; done?: number }) {
  if (uploaded) {
    const picture = uploaded.type?.startsWith("image/") ? addressOf(`uploads/${uploaded.id}`) : undefined;
    return (
      <FileLabel name={name} type={uploaded.type} picture={picture}>
        {kindAndSize(name, size)}
      </FileLabel>
    );
  }
  return (
    <FileLabel name={name} hasFault={done === undefined}>
      {done === undefined ? (
        <span role="alert">{sentence(fault ?? "the upload was cut off; remove it, and attach it again")}</span>
      ) : (
        <progress value={done} aria-label={`Uploading ${name}`} />
      )}
    </FileLabel>
  );
}
