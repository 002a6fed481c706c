import { execFile } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { systemClock } from "./clock.ts";
import { sha256 } from "./ids.ts";
import { bfScript, nodePath, packageRoot } from "./installation.ts";
import { MINUTE, SECOND } from "./time.ts";

const inDist = (name: string) => join(dirname(bfScript), name);

/** Resolves with true once another release is installed whole where this one was, or with false when `signal` aborts. */
export async function awaitUpgrade(signal: AbortSignal): Promise<boolean> {
  const running = readLauncher();
  while (!signal.aborted) {
    const launcher = readLauncher();
    const isNew = launcher !== undefined && launcher !== running;
    if (isNew && (await isComplete(launcher))) return !signal.aborted;
    await systemClock.sleep((isNew ? 5 : 2) * SECOND, signal);
  }
  return false;
}

/** The launcher is small, and holds a digest of the bundle. It is missing for a while during an install. */
function readLauncher(): string | undefined {
  try {
    return fs.readFileSync(bfScript, "utf8");
  } catch {
    return undefined;
  }
}

/** Whether the bundle is the one that this launcher was built for, every other file has arrived, and it starts. */
async function isComplete(launcher: string): Promise<boolean> {
  try {
    if (!launcher.includes(sha256(fs.readFileSync(inDist("cli.cjs"))).slice(0, 16))) return false;
    const sizes: Record<string, number> = JSON.parse(fs.readFileSync(inDist("sizes.json"), "utf8"));
    if (Object.entries(sizes).some(([name, size]) => fs.statSync(inDist(name)).size !== size)) return false;
    await promisify(execFile)(nodePath(), [bfScript, "--version"], { cwd: packageRoot, timeout: MINUTE });
    return true;
  } catch {
    return false;
  }
}
