import { Failure } from "./failure.ts";

/** A failure whose message starts with `file`, a path inside the brain. */
export class FileFailure extends Failure {
  readonly file: string | undefined;

  constructor(message: string, file?: string) {
    super(message);
    this.file = file;
  }
}
