import { createInterface } from "node:readline";
import { Failure } from "../system/failure.ts";
import { printable } from "../system/text.ts";
import { writeError } from "./streams.ts";

/** Reads one line at the terminal. Ctrl-C and Ctrl-D reject. */
export function ask(prompt: string, { isHidden = false } = {}): Promise<string> {
  const output = isHidden ? undefined : process.stderr;
  const line = createInterface({ input: process.stdin, output, terminal: true });
  if (isHidden) writeError(printable(prompt));
  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    line.question(printable(prompt), (typed) => {
      answer = typed.trim();
      line.close();
    });
    line.on("SIGINT", () => {
      process.exitCode = 130;
      line.close();
    });
    line.on("close", () => {
      if (isHidden || answer === undefined) writeError("\n");
      if (answer === undefined) reject(new Failure("stopped; nothing was changed"));
      else resolve(answer);
    });
  });
}
