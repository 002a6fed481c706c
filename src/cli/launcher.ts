#!/usr/bin/env node
import fs from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

// Starts the bundle from V8's compiled code, which about halves the start of every command. A harness runs `bf read`
// and `bf search` many times an answer. Each command has a cache of its own, written when it first ends.

/** Set by the build: a digest of the bundle. */
declare const BUILD: string;

const bundle = join(__dirname, "cli.cjs");
const [first, second] = process.argv.slice(2).filter((arg) => /^[a-z][a-z-]{0,15}$/.test(arg));
const command = first === "brain" || first === "program" ? `${first}-${second}` : first;
const cacheFile = join(cacheFolder(), `${BUILD}-${process.version}-${process.arch}-${command}`);

const source = fs.readFileSync(bundle, "latin1");
const cachedData = attempt(() => fs.readFileSync(cacheFile));
const script = new Script(source, { filename: bundle, cachedData });
if (!cachedData || script.cachedDataRejected) process.once("exit", (code) => code === 0 && attempt(saveCache));
script.runInThisContext()(require, __filename);

/** Beside the bundle where that is ours to write, and else in the user's cache. */
function cacheFolder(): string {
  const { XDG_CACHE_HOME, HOME = "/nonexistent" } = process.env;
  const isOurs = fs.statSync(__dirname).uid === process.getuid?.();
  return isOurs ? join(__dirname, "compiled") : join(XDG_CACHE_HOME || join(HOME, ".cache"), "brainframe");
}

function saveCache(): void {
  const folder = dirname(cacheFile);
  const temporary = `${cacheFile}.${process.pid}`;
  fs.mkdirSync(folder, { recursive: true });
  for (const name of fs.readdirSync(folder)) if (!name.startsWith(BUILD)) fs.rmSync(join(folder, name));
  fs.writeFileSync(temporary, script.createCachedData(), { flush: true });
  fs.renameSync(temporary, cacheFile);
}

/** The cache only saves time, so a failure to use it is no error. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
