import { execFile } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { systemClock } from "./clock.ts";
import { sha256 } from "./ids.ts";
import { bfScript, nodePath, packageRoot } from "./installation.ts";
import { MINUTE, SECOND } from "./time.ts";

const LOAD_DEPENDENCIES = 'for (const name in require("./package.json").dependencies) require(name)';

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

/** Whether the bundle is the one that this launcher was built for, and its dependencies load. */
async function isComplete(launcher: string): Promise<boolean> {
  try {
    const bundle = fs.readFileSync(join(dirname(bfScript), "cli.cjs"));
    if (!launcher.includes(sha256(bundle).slice(0, 16))) return false;
    const node = (...args: string[]) => promisify(execFile)(nodePath(), args, { cwd: packageRoot, timeout: MINUTE });
    await node("-e", LOAD_DEPENDENCIES);
    await node(bfScript, "--version");
    return true;
  } catch {
    return false;
  }
}
