import { findExecutable } from "../../system/environment.ts";
import { type Query, queryProgram } from "../../system/query-program.ts";

export type GitSetting = [key: string, value: string];

/** Runs `git config`, which runs nothing that a repository names. Gives nothing without Git, or when it fails. */
export function gitConfig(args: string[], query?: Query): string | undefined {
  const git = findExecutable("git", "/");
  if (!git) return undefined;
  const { isOk, stdout } = queryProgram(git, ["config", ...args], query);
  return isOk ? stdout : undefined;
}

/** Those in force in a folder, the strongest last. */
export function gitSettingsIn(cwd: string): GitSetting[] {
  return settingsOf(gitConfig(["--list", "--null"], { cwd }) ?? "");
}

/** Those of one file's text, or nothing when Git cannot read it. */
export function parseGitSettings(input: string): GitSetting[] | undefined {
  const listed = gitConfig(["--file", "-", "--no-includes", "--list", "--null"], { input });
  return listed === undefined ? undefined : settingsOf(listed);
}

function settingsOf(listed: string): GitSetting[] {
  const entries = listed.split("\0").filter(Boolean);
  return entries.map((entry) => {
    const [key = "", ...lines] = entry.split("\n");
    return [key, lines.join("\n")];
  });
}
