import fs from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { readIfPresent, writeAtomic } from "./files.ts";
import { bfScript, homebrewNode } from "./installation.ts";

const OURS =
  /^BF_(BRAIN|PROGRAM|START|END|ORDER|STATE_DIR|TRIGGER|JOB|JOB_FILE|SCHEDULE|WEBHOOK|CHILD|BRIDGE|MODEL|LOADED|SUPERVISOR)$/;

const LOAD_CODE = [
  /^(LD_|DYLD_|BASH_FUNC_|LUA_(INIT|C?PATH))/,
  /^(BASH_ENV|ENV|ZDOTDIR|GCONV_PATH|NODE_OPTIONS|NODE_PATH|BUN_OPTIONS)$/,
  /^PYTHON(PATH|STARTUP|HOME|USERBASE|INSPECT|BREAKPOINT)$/,
  /^(PERL5OPT|PERL5LIB|PERLLIB|PERL5DB|RUBYOPT|RUBYLIB|PHPRC|PHP_INI_SCAN_DIR)$/,
  /^(JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS)$/,
];

/** What a child inherits: our environment without what would load code into it, and with `bf` on its PATH. */
export function inheritedEnvironment(stateDir: string): NodeJS.ProcessEnv {
  const isDropped = (name: string) => OURS.test(name) || LOAD_CODE.some((pattern) => pattern.test(name));
  const kept = Object.entries(process.env).filter(([name]) => !isDropped(name));
  const path = new Set([installLauncher(stateDir), ...searchPath()]);
  return { ...Object.fromEntries(kept), PATH: [...path].join(delimiter) };
}

/** PATH without its relative entries, which would run whatever lies in the brain. */
export function searchPath(): string[] {
  return (process.env.PATH ?? "/usr/local/bin:/usr/bin:/bin").split(delimiter).filter(isAbsolute);
}

/** The file that would run for `program` from the folder `cwd`. */
export function findExecutable(program: string, cwd: string): string | undefined {
  const candidates = program.includes("/") ? [resolve(cwd, program)] : searchPath().map((dir) => join(dir, program));
  return candidates.find(isExecutable);
}

export function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Gives a folder whose `bf` starts this very release, however it was installed. */
function installLauncher(stateDir: string): string {
  const folder = join(stateDir, "bin");
  const start = `${shellQuote(bfScript)} "$@"`;
  // The script outlasts an upgrade of Node, so it looks when it runs.
  const known = [...new Set([process.execPath, homebrewNode])].map(shellQuote);
  const tries = known.map((node) => `[ -x ${node} ] && exec ${node} ${start}`);
  const script = ["#!/bin/sh", ...tries, `exec node ${start}`, ""].join("\n");
  if (readIfPresent(join(folder, "bf")) !== script) writeAtomic(join(folder, "bf"), script, { mode: 0o700 });
  return folder;
}
