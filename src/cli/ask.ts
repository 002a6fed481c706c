import { createInterface } from "node:readline";
import { Failure } from "../system/failure.ts";
import { printable } from "../system/text.ts";
import { STOP_SIGNALS } from "./signals.ts";
import { writeError } from "./streams.ts";

/** The person left, with Ctrl-C or Ctrl-D. */
export class Stopped extends Failure {
  constructor() {
    super("stopped; nothing was changed");
  }
}

/** Reads one line at the terminal. Rejects with `Stopped` when none will come. */
export function ask(prompt: string, { isHidden = false } = {}): Promise<string> {
  const output = isHidden ? undefined : process.stderr;
  const line = createInterface({ input: process.stdin, output, terminal: true });
  if (isHidden) writeError(printable(prompt));
  function interrupt() {
    process.exitCode = 130;
    line.close();
  }
  line.on("SIGINT", interrupt);
  for (const name of STOP_SIGNALS) process.on(name, interrupt);
  return new Promise((resolve, reject) => {
    let answer: string | undefined;
    line.question(printable(prompt), (typed) => {
      answer = typed.trim();
      line.close();
    });
    line.on("close", () => {
      for (const name of STOP_SIGNALS) process.off(name, interrupt);
      if (isHidden || answer === undefined) writeError("\n");
      if (answer === undefined) reject(new Stopped());
      else resolve(answer);
    });
  });
}

/** Enter alone gives `usual`, if there is one. */
export async function askYesOrNo(question: string, usual?: boolean): Promise<boolean> {
  const keys = `${usual === true ? "Y" : "y"}/${usual === false ? "N" : "n"}`;
  for (;;) {
    const answer = await ask(`${question} [${keys}] `);
    if (answer === "" && usual !== undefined) return usual;
    if (/^(y|yes|n|no)$/i.test(answer)) return /^y/i.test(answer);
  }
}

/** Shows a numbered list, and takes a number or the start of a label or value. Enter alone gives the first. */
export async function askToChoose<Value extends string>(choices: [Value, label: string][]): Promise<Value> {
  for (const [index, [, label]] of choices.entries()) writeError(`  ${index + 1}  ${label}\n`);
  for (;;) {
    const answer = (await ask("Your choice [1]: ")).toLowerCase() || "1";
    const isMeant = (words: string[], index: number) =>
      answer === String(index + 1) || words.some((word) => word.toLowerCase().startsWith(answer));
    const [chosen, rival] = choices.filter(isMeant);
    if (chosen && !rival) return chosen[0];
    writeError(`Type a number from 1 to ${choices.length}.\n`);
  }
}
