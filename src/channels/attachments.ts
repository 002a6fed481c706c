import fs from "node:fs";
import { join } from "node:path";
import type { Attachment } from "../queue/message.ts";
import { ignoreInGit, listFolder, writeAtomic } from "../system/files.ts";
import { sha256 } from "../system/ids.ts";
import { MIB } from "../system/text.ts";
import { DAY } from "../system/time.ts";
import { titleLine } from "./text.ts";

export const MAX_ATTACHMENT = 20 * MIB;
export const MOST_ATTACHMENTS = 20;

const LONGEST_LABEL = 200;
const FOLDER = "attachments";
export const ATTACHMENTS_KEPT_FOR = 30 * DAY;
const OURS = /^[0-9a-f]{16}-/;
const OF_A_WEBHOOK = /^webhook-[0-9a-f]{16}$/;

export type { Attachment };

/** What the sender claims about a file. */
export interface Label {
  name?: string;
  type?: string;
}

/** Saves a file in the brain, out of Git's sight. Saving the same one twice gives the same path. */
export function saveAttachment(root: string, label: Label, content: Uint8Array): Attachment {
  if (content.length > MAX_ATTACHMENT) return tooLarge(label);
  const path = `${FOLDER}/${sha256(content).slice(0, 16)}-${safeName(label.name ?? "")}`;
  ignoreInGit(join(root, FOLDER), "/????????????????-*");
  writeAtomic(join(root, path), content);
  return { ...described(label), path };
}

/** Gives its path. The queue holds the body until its run is done, so a power cut may take this copy. */
export function saveWebhookBody(root: string, body: Uint8Array): string {
  const path = `${FOLDER}/webhook-${sha256(body).slice(0, 16)}`;
  ignoreInGit(join(root, FOLDER), "/webhook-????????????????");
  writeAtomic(join(root, path), body, { durable: false });
  return path;
}

/** Reads a download, and stops just past the size limit, whatever size was claimed. */
export async function readDownload(body: AsyncIterable<Uint8Array> | null): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_ATTACHMENT) break;
  }
  return Buffer.concat(chunks);
}

/** Describes a file that could not be saved, so that the agent still knows of it. */
export function missingAttachment(label: Label, why: string): Attachment {
  return { ...described(label), path: "", note: why };
}

export function tooLarge(label: Label): Attachment {
  return missingAttachment(label, "not saved: it is over the limit of 20 MiB");
}

function described({ name, type }: Label) {
  return {
    name: titleLine(name || "unnamed", LONGEST_LABEL),
    type: titleLine(type || "application/octet-stream", LONGEST_LABEL),
  };
}

/** The digest before it keeps it from ever being a dot file, or a name that a harness takes instructions from. */
function safeName(name: string): string {
  const plain = name
    .replace(/^.*[/\\]/s, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/[^\w.-]+/g, "_");
  return plain.slice(-80).replace(/^[._-]+|\.+$/g, "") || "file";
}

/** The name of a saved file, as its sender would know it. */
export function withoutDigest(name: string): string {
  return name.replace(OURS, "") || name;
}

/** A webhook's body belongs to no conversation, so it always expires. */
export function pruneAttachments(root: string, now: number, keepsConversations = false): void {
  const expires = (name: string) => OF_A_WEBHOOK.test(name) || (!keepsConversations && OURS.test(name));
  for (const name of listFolder(join(root, FOLDER)).filter(expires)) {
    const stat = fs.lstatSync(join(root, FOLDER, name), { throwIfNoEntry: false });
    if (stat?.isFile() && now - stat.mtimeMs > ATTACHMENTS_KEPT_FOR)
      fs.rmSync(join(root, FOLDER, name), { force: true });
  }
}
