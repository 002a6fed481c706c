/** An error in parts, for code that must tell it from others, or word it for another reader. */
export interface Fault {
  code: string;
  cause: string;
  remedy: string;
}

/** An expected error. Its message is one line for the user: the cause, then the remedy, and no private text. */
export class Failure extends Error {
  readonly fault: Fault | undefined;

  constructor(what?: string | Fault) {
    super(typeof what === "object" ? `${what.cause}; ${what.remedy}` : what);
    this.fault = typeof what === "object" ? what : undefined;
  }
}

/** A mistake on the command line. */
export class UsageFailure extends Failure {}

const DISK_FULL = "the disk is full; free some space";

const NO_DESCRIPTORS = "too many files are open; close some programs, or raise the limit";

const systemErrors: Record<string, string> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EFBIG: DISK_FULL,
  EMFILE: NO_DESCRIPTORS,
  ENFILE: NO_DESCRIPTORS,
  EAGAIN: "the system is short of processes or memory",
  ENOMEM: "the system is short of memory",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EIO: "the disk reported an error; check it",
  EROFS: "the disk is read-only",
  ENOENT: "no such file or folder",
  EISDIR: "a folder stands where a file is needed",
  ENOTDIR: "a file stands where a folder is needed",
  EEXIST: "a file is in the way",
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Whether the machine ran out of something, so that the same work may succeed later. */
export function isShortage(error: unknown): boolean {
  return /^E(NOSPC|DQUOT|MFILE|NFILE|AGAIN|NOMEM)$/.test(errorCode(error) ?? "");
}

export function describeDamage(database: string): string {
  return `${database} is damaged; put back a backup with bf restore, or move the file away to start with an empty one`;
}

/** Any thrown value as one line. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof Failure) return error.message;
  if (/database or disk is full/.test(error.message)) return DISK_FULL;
  if (/disk I\/O error/.test(error.message)) return "the disk refused a write and may be full; free some space";
  if ("database" in error) return describeDatabaseError(String(error.database), error.message);
  const known = systemErrors[errorCode(error) ?? ""];
  if (known) return "path" in error ? `${error.path}: ${known}` : known;
  return error.message.split("\n")[0] ?? "";
}

/** A system's error without the path in it, for a sentence that names the file in its own way, or must not. */
export function describeWithoutPath(error: unknown): string {
  return systemErrors[errorCode(error) ?? ""] ?? describe(error);
}

function describeDatabaseError(file: string, message: string): string {
  if (/not a database|image is malformed|malformed database/.test(message)) return describeDamage(file);
  if (/readonly database/.test(message)) return `${file} cannot be written; mend its owner and permissions`;
  return /unable to open/.test(message) ? `${file} cannot be opened` : (message.split("\n")[0] ?? "");
}
