import {
  type Attachment,
  MAX_ATTACHMENT,
  MOST_ATTACHMENTS,
  missingAttachment,
  saveAttachment,
  tooLarge,
} from "../attachments.ts";
import { downloadFrom } from "../download.ts";
import { nothingWasSent } from "../network.ts";
import { SLACK_API } from "./api.ts";
import type { SlackFile } from "./post.ts";
import type { Session } from "./session.ts";

/** Each file, saved or described. Rejects only when offline, or when the session ends or the disk refuses. */
export async function fetchFiles(session: Session, files: SlackFile[]): Promise<Attachment[]> {
  const attachments = [];
  for (const file of files.slice(0, MOST_ATTACHMENTS)) attachments.push(await fetchFile(session, file));
  const why = `not saved: a message carries at most ${MOST_ATTACHMENTS} files`;
  return [...attachments, ...files.slice(MOST_ATTACHMENTS).map((file) => missingAttachment(labelOf(file), why))];
}

const labelOf = ({ name, mimetype }: SlackFile) => ({ name, type: mimetype });

async function fetchFile(session: Session, file: SlackFile): Promise<Attachment> {
  const { url_private: url = "", size = 0 } = file;
  const label = labelOf(file);
  if (size > MAX_ATTACHMENT) return tooLarge(label);
  if (!isServedBy(session.settings.api_url ?? SLACK_API, url)) {
    return missingAttachment(label, "not saved: it is not stored on Slack");
  }
  const content = await download(session, url, file);
  session.signal.throwIfAborted();
  if (!content) return missingAttachment(label, "not saved: the download failed");
  return saveAttachment(session.root, label, content);
}

/** A file that is shared from elsewhere has an address there, which must not be shown our token. */
export function isServedBy(apiUrl: string, address: string): boolean {
  if (!URL.canParse(address)) return false;
  const [api, url] = [new URL(apiUrl), new URL(address)];
  return url.protocol === api.protocol && (url.host === api.host || url.host.endsWith(`.${api.host}`));
}

async function download({ web, signal }: Session, url: string, file: SlackFile): Promise<Buffer | undefined> {
  try {
    const { content, type } = await downloadFrom(url, signal, { authorization: `Bearer ${web.token}` });
    // Without the scope for files, Slack serves its sign-in page.
    const isSignIn = type?.startsWith("text/html") && content.length !== file.size;
    return isSignIn ? undefined : content;
  } catch (error) {
    // Offline, the message stays stored and waits. A firewall that bars only the files' host must not hold it up.
    if (nothingWasSent(error)) await web.auth.test();
    return undefined;
  }
}
