/** An expected error. Its message is one line for the user: the cause, then the remedy, and no private text. */
export class Failure extends Error {}

/** A mistake on the command line. */
export class UsageFailure extends Failure {}

const DISK_FULL = "the disk is full; free some space";

const systemErrors: Record<string, string> = {
  ENOSPC: DISK_FULL,
  EDQUOT: DISK_FULL,
  EFBIG: DISK_FULL,
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the disk is read-only",
  ENOENT: "no such file or folder",
  EISDIR: "a folder stands where a file is needed",
  ENOTDIR: "a file stands where a folder is needed",
  EEXIST: "a file is in the way",
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Any thrown value as one line. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error instanceof Failure) return error.message;
  if (/database or disk is full/.test(error.message)) return DISK_FULL;
  if (/disk I\/O error/.test(error.message)) return "the disk refused a write and may be full; free some space";
  const known = systemErrors[errorCode(error) ?? ""];
  if (known) return "path" in error ? `${error.path}: ${known}` : known;
  return error.message.split("\n")[0] ?? "";
}
