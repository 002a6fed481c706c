/** An error in parts, for code that must tell it from others, or word it for another reader. */
export interface Fault {
  code?: string;
  cause: string;
  remedy?: string;
}

export function lineOf({ cause, remedy }: Fault): string {
  return remedy ? `${cause}; ${remedy}` : cause;
}

/** The line of an error, and beside it the parts, for a result that carries both. */
export function withParts(parts: Fault): { error: string; parts: Fault } {
  return { error: lineOf(parts), parts };
}

/** An expected error. Its message is one line for the user: the cause, then the remedy, and no private text. */
export class Failure extends Error {
  readonly fault: Fault | undefined;

  constructor(what?: string | Fault) {
    super(typeof what === "object" ? lineOf(what) : what);
    this.fault = typeof what === "object" ? what : undefined;
  }
}

/** A mistake on the command line. */
export class UsageFailure extends Failure {}

const DISK_FULL = { cause: "the disk is full", remedy: "free some space" };
const NO_DESCRIPTORS = { cause: "too many files are open", remedy: "close some programs, or raise the limit" };

const systemErrors: Record<string, Fault> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EFBIG: DISK_FULL,
  EMFILE: NO_DESCRIPTORS,
  ENFILE: NO_DESCRIPTORS,
  EAGAIN: { cause: "the system is running out of processes or memory" },
  ENOMEM: { cause: "the system is running out of memory" },
  EACCES: { cause: "permission denied" },
  EPERM: { cause: "permission denied" },
  EIO: { cause: "the disk reported an error", remedy: "check it" },
  EROFS: { cause: "the disk is read-only" },
  ENOENT: { cause: "no such file or folder" },
  EISDIR: { cause: "there is a folder where a file is needed" },
  ENOTDIR: { cause: "there is a file where a folder is needed" },
  EEXIST: { cause: "a file is in the way" },
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Whether the machine ran out of something, so that the same work may succeed later. */
export function isShortage(error: unknown): boolean {
  return /^E(NOSPC|DQUOT|MFILE|NFILE|AGAIN|NOMEM)$/.test(errorCode(error) ?? "");
}

export function damageTo(database: string): Fault {
  const remedy = "put back a backup with bf restore, or move the file away to start with an empty one";
  return { cause: `${database} is damaged`, remedy };
}

/** Any thrown value as one line. */
export function describe(error: unknown): string {
  return lineOf(partsOf(error));
}

/** The same in parts. A Failure that was given as one line is all cause. */
export function partsOf(error: unknown): Fault {
  if (!(error instanceof Error)) return { cause: String(error) };
  if (error instanceof Failure) return error.fault ?? { cause: error.message };
  if (/database or disk is full/.test(error.message)) return DISK_FULL;
  if (/disk I\/O error/.test(error.message)) return { ...DISK_FULL, cause: "the disk refused a write and may be full" };
  const known = "database" in error ? databaseFault(String(error.database), error.message) : systemFault(error);
  if (known && "path" in error) return { ...known, cause: `${error.path}: ${known.cause}` };
  return known ?? { cause: error.message.split("\n")[0] ?? "" };
}

/** A system's error without the path in it, for a sentence that names the file in its own way, or must not. */
export function systemFault(error: unknown): Fault | undefined {
  return systemErrors[errorCode(error) ?? ""];
}

function databaseFault(file: string, message: string): Fault | undefined {
  if (/not a database|image is malformed|malformed database/.test(message)) return damageTo(file);
  if (/readonly database/.test(message))
    return { cause: `${file} cannot be written`, remedy: "fix its owner and permissions" };
  return /unable to open/.test(message) ? { cause: `${file} cannot be opened` } : undefined;
}
