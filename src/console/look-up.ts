import { execFile } from "node:child_process";
import type { Runtime } from "../runtime/runtime.ts";
import { Failure } from "../system/failure.ts";
import { bfScript } from "../system/installation.ts";
import { MIB } from "../system/text.ts";

/** Runs `bf search` or `bf read` as a child: building an index takes seconds and memory, which watch cannot spare. */
export function lookUp({ brain, stopping }: Runtime, [command = "", ...args]: string[]): Promise<unknown> {
  if (args.some((arg) => arg.includes("\0"))) throw new Failure("a query cannot hold a NUL character");
  const argv = [bfScript, command, "--json", `--brain=${brain.root}`, ...args];
  // Certificates are of no use to it, and would triple its start.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const printed = new Promise<string>((resolve, reject) => {
    execFile(process.execPath, argv, { env, signal: stopping, maxBuffer: 4 * MIB }, (error, stdout, stderr) => {
      if (error) reject(new Failure(/^bf: (.*)$/m.exec(stderr)?.[1] ?? `bf ${command} failed`));
      else resolve(stdout);
    });
  });
  return printed.then((stdout) => JSON.parse(stdout));
}
