#!/usr/bin/env node
import fs from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";

// Starts the bundle from V8's compiled code, which about halves the start of every command. A harness runs `bf read`
// and `bf search` many times an answer. Each command has a cache of its own, written when it first ends.

/** Set by the build: a digest of the bundle. */
declare const BUILD: string;

const CACHE_PREFIX = `${BUILD}-${process.version}-${process.arch}-`;
/** In a longer run, V8 drops the code that ran only at the start. */
const SHORT_RUN_SECONDS = 600;
/** Less growth than this saves no time worth a write. */
const WORTH_SAVING = 1.01;

const bundle = join(__dirname, "cli.cjs");
const args = process.argv.slice(2);
const [first, second] = args.filter((arg) => /^[a-z][a-z-]{0,15}$/.test(arg));
const command = first === "brain" || first === "program" ? `${first}-${second}` : first;
const folder = cacheFolder();
/** By cache file, with the size that it has now. */
const unsaved = new Map<string, { script: Script; size: number }>();

// Help runs none of the command's own code.
if (!args.includes("--help") && !args.includes("-h")) process.once("exit", (code) => code === 0 && saveCaches());
const main = runCached(bundle, fs.readFileSync(bundle, "latin1"), `command-${command ?? "none"}`);
main(Object.assign(requireCached, require), __filename);

/** Runs a script whose value is a function, and gives that. */
function runCached(filename: string, source: string, name: string): (...args: unknown[]) => void {
  const cacheFile = join(folder, `${CACHE_PREFIX}${name}`);
  const own = attempt(() => fs.readFileSync(cacheFile));
  const isWatch = name === "command-watch";
  const cachedData = own ?? (isWatch ? attempt(smallestCommandCache) : undefined);
  const script = new Script(source, { filename, cachedData });
  const size = own && !script.cachedDataRejected ? own.length : 0;
  // What watch runs as it starts depends on the brain, so its cache may have to grow.
  if (size === 0 || isWatch) unsaved.set(cacheFile, { script, size });
  return script.runInThisContext();
}

/** The first watch starts from another command's cache, since parsing the whole bundle would leave it 7 MiB larger. */
function smallestCommandCache(): Buffer | undefined {
  const names = fs.readdirSync(folder).filter((name) => name.startsWith(`${CACHE_PREFIX}command-`));
  const files = names.filter((name) => !name.endsWith(".tmp")).map((name) => join(folder, name));
  const [smallest] = files.sort((a, b) => fs.statSync(a).size - fs.statSync(b).size);
  return smallest ? fs.readFileSync(smallest) : undefined;
}

/** The bundle's `require`. Each library under vendor/ has a cache too, named by the digest on its first line. */
function requireCached(id: string): unknown {
  if (!id.startsWith("./vendor/")) return require(id);
  const file = join(__dirname, id);
  require.cache[file] ??= loadLibrary(file);
  return require.cache[file].exports;
}

function loadLibrary(file: string): NodeJS.Module {
  const source = fs.readFileSync(file, "utf8");
  const digest = source.slice("// ".length, source.indexOf("\n"));
  const wrapped = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
  const library = { exports: {}, loaded: true };
  runCached(file, wrapped, digest)(library.exports, require, library, file, dirname(file));
  return library as NodeJS.Module;
}

/** Beside the bundle where that is ours to write, and else in the user's cache. */
function cacheFolder(): string {
  const { XDG_CACHE_HOME, HOME = "/nonexistent" } = process.env;
  const isOurs = fs.statSync(__dirname).uid === process.getuid?.();
  return isOurs ? join(__dirname, "compiled") : join(XDG_CACHE_HOME || join(HOME, ".cache"), "brainframe");
}

function saveCaches(): void {
  for (const [cacheFile, { script, size }] of unsaved) {
    if (size > 0 && process.uptime() > SHORT_RUN_SECONDS) continue;
    const code = script.createCachedData();
    if (code.length > size * WORTH_SAVING) attempt(() => writeCache(cacheFile, code));
  }
}

function writeCache(cacheFile: string, code: Buffer): void {
  const temporary = `${cacheFile}.${process.pid}.tmp`;
  fs.mkdirSync(folder, { recursive: true });
  for (const name of fs.readdirSync(folder)) if (!name.startsWith(BUILD)) fs.rmSync(join(folder, name));
  fs.writeFileSync(temporary, code, { flush: true });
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
