// A mount protects only what exists, and a placeholder would stop `git init` and litter the folder. So what a turn has
// made that would later be run is put out of use when it ends, under every driver.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { describe } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { anyContains, existing, restoreRights, textOf } from "./folders.ts";
import { gitConfig, parseGitSettings } from "./git-config.ts";
import { gitPathsOf, projectsIn, runLaterIn } from "./run-later.ts";

/** What Git itself writes for a new repository, a remote or a branch, and other keys that name no program. */
const HARMLESS_KEYS = [
  /^core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|autocrlf)$/,
  /^(user\.(name|email)|extensions\.(objectformat|refstorage)|pull\.(rebase|ff)|push\.(default|autosetupremote))$/,
  /^remote\..+\.(url|pushurl|fetch|tagopt|mirror|promisor|partialclonefilter)$/,
  /^branch\..+\.(remote|merge|rebase|description|vscode-merge-base)$/,
];

/** Each takes a start of Git to remove. A config with more is set aside whole. */
const MOST_REMOVED_KEYS = 20;

/** Git runs no other, and a far longer name could not be renamed. */
const HOOK_NAME = /^[\w-]{1,64}$/;

/** How the writable folders stood before a turn. It is plain JSON. */
export interface Survey {
  write: string[];
  /** Each path that would later be run, with its identity, or null if it is missing. */
  paths: Record<string, string | null>;
  /** The text of each repository's config. */
  configs: Record<string, string>;
}

export function survey(write: string[]): Survey {
  const all = write.flatMap(projectsIn).flatMap(runLaterIn);
  const paths = all.filter((path) => anyContains(write, path));
  const configs = paths.filter(isConfig).map((path) => [path, textOf(path)]);
  return {
    write,
    paths: Object.fromEntries(paths.map((path) => [path, identityOf(path)])),
    configs: Object.fromEntries(configs),
  };
}

/** Gives a sentence for each thing that it changed, or could not. */
export function setAsidePlanted(before: Survey): string[] {
  // The harness's folders in a fresh clone are that project's own.
  const paths = new Set([...Object.keys(before.paths), ...before.write.flatMap(projectsIn).flatMap(gitPathsOf)]);
  return [...paths].flatMap((path) => {
    try {
      return isPlanted(path, before) ? disarm(path, before) : [];
    } catch (error) {
      return `${path} could not be checked: ${describe(error)}`;
    }
  });
}

function isPlanted(path: string, before: Survey): boolean {
  const identity = identityOf(path);
  // What was there all along has been read-only.
  if (identity === null || identity === before.paths[path]) return false;
  // Through a link that the agent has made, this would be some other file.
  if (existing([dirname(path)])[0] !== dirname(path)) return false;
  const name = basename(path);
  if (name !== ".git") return name === "commondir" || !isBlank(path);
  const stat = fs.lstatSync(path);
  return !stat.isDirectory() && !(isLoneFile(stat) && leadsToOwners(path, before));
}

function disarm(path: string, before: Survey): string[] {
  const stat = fs.lstatSync(path);
  makeWritable(dirname(path));
  if (isConfig(path) && isLoneFile(stat)) return cleanConfig(path, before.configs[path] ?? "");
  if (basename(path) !== "hooks" || !stat.isDirectory()) return [setAside(path)];
  makeWritable(path);
  const hooks = fs.readdirSync(path).filter((hook) => HOOK_NAME.test(hook));
  return hooks.map((hook) => setAside(join(path, hook)));
}

/** As are the placeholders of a harness's own sandbox, which its driver removes. */
function isBlank(path: string, depth = 3): boolean {
  try {
    const stat = fs.lstatSync(path);
    if (!stat.isDirectory()) return isLoneFile(stat) && stat.size === 0;
    return depth > 0 && fs.readdirSync(path).every((name) => isBlank(join(path, name), depth - 1));
  } catch {
    return false;
  }
}

/** Under a second name, a later turn could change a file that is read-only. */
function isLoneFile(stat: fs.Stats): boolean {
  return stat.isFile() && stat.nlink === 1;
}

function cleanConfig(file: string, earlier: string): string[] {
  const settings = parseGitSettings(textOf(file));
  if (!settings || textOf(file) === "") return [setAside(file)];
  const known = new Set(parseGitSettings(earlier)?.map((setting) => setting.join("\n")));
  const added = settings.filter((setting) => !known.has(setting.join("\n"))).map(([key]) => key);
  const keys = [...new Set(added)].filter((key) => !HARMLESS_KEYS.some((pattern) => pattern.test(key)));
  if (keys.length === 0) return [];
  if (keys.length > MOST_REMOVED_KEYS) return [setAside(file)];
  const copy = asideName(file);
  fs.copyFileSync(file, copy, fs.constants.COPYFILE_EXCL);
  if (keys.every((key) => gitConfig(["--file", file, "--unset-all", "--", key]) !== undefined)) {
    return [`${file} lost its new settings, which ${basename(copy)} keeps`];
  }
  fs.rmSync(copy);
  return [setAside(file)];
}

/** A worktree or a submodule that the owner has added meanwhile, whose repository the agent cannot change. */
function leadsToOwners(file: string, { write, paths }: Survey): boolean {
  const [, given] = /^gitdir: (.+)\n?$/.exec(textOf(file)) ?? [];
  if (given === undefined) return false;
  const named = resolve(dirname(file), given);
  const readOnly = Object.keys(paths).filter((path) => paths[path] !== null);
  const isDirect = existing([named])[0] === named && !given.replace(/^(\.\.\/)*/, "").includes("..");
  return isDirect && (!anyContains(write, named) || anyContains(readOnly, named));
}

function setAside(path: string): string {
  const aside = asideName(path);
  fs.renameSync(path, aside);
  return `${path} was renamed to ${basename(aside)}`;
}

const asideName = (path: string) => `${path}.blocked-${newId().slice(0, 6)}`;
const isConfig = (path: string) => basename(path) === "config";
const makeWritable = (folder: string) => restoreRights(folder, 0o700);

/** A number that a new file takes over comes with a new birth time. */
function identityOf(path: string): string | null {
  try {
    const { ino, birthtimeMs } = fs.lstatSync(path);
    return `${ino}+${birthtimeMs}`;
  } catch {
    return null;
  }
}
