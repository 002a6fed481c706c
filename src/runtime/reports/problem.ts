import { describe } from "../../system/failure.ts";
import { FileFailure } from "../../system/file-failure.ts";

/** What validation found wrong with a file. */
export interface FileProblem {
  file: string;
  error: string;
  /** Whether `error` starts with the file already. */
  namesFile?: boolean;
}

export function problemIn(file: string, cause: unknown): FileProblem {
  return { file, error: describe(cause), namesFile: cause instanceof FileFailure && cause.file === file };
}

export function problemLine({ file, error, namesFile }: FileProblem): string {
  return namesFile ? error : `${file}: ${error}`;
}
