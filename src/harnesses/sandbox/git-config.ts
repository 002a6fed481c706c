import fs from "node:fs";
import { join } from "node:path";
import { findExecutable } from "../../system/environment.ts";
import { sha256 } from "../../system/ids.ts";
import { type Query, queryProgram } from "../../system/query-program.ts";
import { existing } from "./folders.ts";

export type GitSetting = [key: string, value: string];

/** By the hash of a file's text, so that a turn does not start Git for each repository. */
const listings = new Map<string, string | undefined>();
const MOST_LISTINGS = 256;

/** Runs `git config`, which runs nothing that a repository names. Gives nothing without Git, or when it fails. */
export function gitConfig(args: string[], query?: Query): string | undefined {
  const git = findExecutable("git", "/");
  if (!git) return undefined;
  const { isOk, stdout } = queryProgram(git, ["config", ...args], query);
  return isOk ? stdout : undefined;
}

/** Those in force in a folder, the strongest last. */
export function gitSettingsIn(folder: string): GitSetting[] {
  // Git would wait there, and all of bf with it. A pipe in place of any other file that it opens is set aside.
  const hasPipe = existing(["HEAD", ".git/HEAD"].map((name) => join(folder, name))).some(isPipe);
  return settingsOf(gitConfig(["--list", "--null"], { cwd: hasPipe ? "/" : folder }) ?? "");
}

const isPipe = (path: string) => fs.statSync(path).isFIFO();

/** Those of one file's text, or nothing when Git cannot read it. */
export function parseGitSettings(input: string): GitSetting[] | undefined {
  const hash = sha256(input);
  const listed = listings.get(hash) ?? gitConfig(["--file", "-", "--no-includes", "--list", "--null"], { input });
  if (listings.size >= MOST_LISTINGS) listings.clear();
  listings.set(hash, listed);
  return listed === undefined ? undefined : settingsOf(listed);
}

function settingsOf(listed: string): GitSetting[] {
  const entries = listed.split("\0").filter(Boolean);
  return entries.map((entry) => {
    const [key = "", ...lines] = entry.split("\n");
    return [key, lines.join("\n")];
  });
}
