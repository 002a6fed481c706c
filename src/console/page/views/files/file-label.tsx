import { File, FileAudio, FileX } from "lucide-preact";
import type { Children } from "../../components/children.ts";
import { counted } from "../../words.ts";

interface Props extends Children {
  name: string;
  type?: string | null;
  /** The address of a small picture of it. */
  picture?: string;
  hasFault?: boolean;
}

/** A file's icon and name. Its children are a line of small print. */
export function FileLabel({ name, type, picture, hasFault, children }: Props) {
  const Icon = hasFault ? FileX : type?.startsWith("audio/") ? FileAudio : File;
  return (
    <>
      <span class="file-icon">{picture ? <img src={picture} alt="" /> : <Icon />}</span>
      <span class="file-words">
        <span class="file-name" title={name}>
          {name.replace(/\p{Bidi_Control}/gu, "_")}
        </span>
        <span class="meta">{children}</span>
      </span>
    </>
  );
}

/** A long name is cut before its ending, so that is said here. */
export function kindAndSize(name: string, bytes: number): string {
  const [, ending] = /.\.(\w{1,5})$/.exec(name) ?? [];
  return [ending?.toUpperCase(), sizeInWords(bytes)].filter(Boolean).join(" · ");
}

function sizeInWords(bytes: number): string {
  if (bytes < 1000) return counted(bytes, "byte");
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
