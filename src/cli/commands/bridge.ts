import { text } from "node:stream/consumers";
import { askBridge } from "../../harnesses/bridge.ts";
import { describe } from "../../system/failure.ts";
import { SECOND } from "../../system/time.ts";
import { printError, printJson } from "../output.ts";

/** The exit code by which a hook denies a tool call. Any other failure would let the call run. */
const DENY = 2;

/** Runs as a harness's own hook: passes its input to the turn's process, and prints the answer. */
export async function bridge({ deadline }: { deadline: number }) {
  try {
    const payload: unknown = JSON.parse(await text(process.stdin));
    printJson((await askBridge({ kind: "hook", payload }, AbortSignal.timeout(deadline * SECOND))) ?? {});
  } catch (error) {
    printError(`the tool call could not be checked: ${describe(error)}`);
    process.exitCode = DENY;
  }
}
