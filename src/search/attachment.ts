import { describe, Failure } from "../system/failure.ts";
import { readBounded } from "../system/files.ts";
import { decodeDocument, KIB, MIB } from "../system/text.ts";
import { isNoteName, locate } from "./paths.ts";
import { tidyPath } from "./scope.ts";

// What people sent, for a harness that has no file tools of its own.

const SAVED = /^attachments\/[^/]+$/;
const MAX_FILE = 20 * MIB;
/** As base64 this is 5 MiB, past which a model's API may refuse the whole request. */
const MAX_IMAGE = 3.75 * MIB;

/** By their first bytes, since a name and a type are only the sender's claim. */
const IMAGES = {
  "image/png": /^89504e470d0a1a0a/,
  "image/jpeg": /^ffd8ff/,
  "image/gif": /^474946383[79]61/,
  "image/webp": /^52494646.{8}57454250/,
};

/** Undefined unless `ref` names a file in attachments/. A link there is not followed. */
function contentOf(root: string, ref: string): Buffer | undefined {
  const path = tidyPath(ref);
  const place = SAVED.test(path) && !isNoteName(path) ? locate(root, path) : undefined;
  if (!place || place.isFolder || place.file !== `${root}/${path}`) return undefined;
  try {
    return readBounded(place.file, MAX_FILE);
  } catch (error) {
    throw new Failure(`${path} ${describe(error)}`);
  }
}

function imageTypeOf(content: Buffer): string | undefined {
  const start = content.toString("hex", 0, 12);
  return Object.entries(IMAGES).find(([, pattern]) => pattern.test(start))?.[0];
}

export function attachedImage(root: string, ref: string): { mimeType: string; data: string } | undefined {
  const content = contentOf(root, ref);
  const mimeType = content && imageTypeOf(content);
  if (!mimeType) return undefined;
  if (content.length > MAX_IMAGE) throw new Failure("that image is over the limit of 3.75 MiB; ask for a smaller one");
  return { mimeType, data: content.toString("base64") };
}

export function attachedText(root: string, ref: string): string | undefined {
  const content = contentOf(root, ref);
  if (!content) return undefined;
  if (imageTypeOf(content)) throw new Failure("that is an image, which only the read tool of bf mcp shows");
  const text = decodeDocument(content);
  if (text.startsWith("%PDF-") || text.slice(0, 8 * KIB).includes("\0")) {
    throw new Failure("that file is neither text nor a PNG, JPEG, GIF or WebP image; ask for it as one of those");
  }
  return text;
}
