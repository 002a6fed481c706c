import fs from "node:fs";
import { basename, join } from "node:path";
import { CONFIG_FILE } from "../../config/brain.ts";
import { openBrain, openNewBrain } from "../../config/state-folder.ts";
import { initVault } from "../../preferences/scaffold.ts";
import { vaultAt } from "../../preferences/vault.ts";
import { isNoteName, isSearchedFolder } from "../../search/paths.ts";
import { listFolder, unlessMissing, writeAtomic } from "../../system/files.ts";
import { printError } from "../output.ts";
import { type Choices, EXAMPLE_HOOK, starterFiles } from "./starter-files.ts";

/** Also when its bf.yaml is a link that leads nowhere, which must not be written over. */
export function isBrainAlready(folder: string): boolean {
  return stands(join(folder, CONFIG_FILE));
}

/** Writes the starter files that `folder` lacks, and overwrites none. */
export function createBrain(folder: string, choices: Choices): { root: string; created: string[] } {
  const files = starterFiles(choices);
  const isNew = !isBrainAlready(folder);
  const keepsItsChat = !isNew || fs.existsSync(join(folder, "programs", "splox"));
  if (keepsItsChat) delete files[EXAMPLE_HOOK];
  const created = Object.keys(files).filter((file) => !stands(join(folder, file)));
  const unsearched = isNew ? foldersWithUnsearchedNotes(folder, Object.keys(files)) : [];
  const write = (file: string) => writeAtomic(join(folder, file), files[file] ?? "", { mode: 0o644 });

  for (const file of created) if (file !== CONFIG_FILE) write(file);
  const place = fs.realpathSync(folder);
  const { root } = isNew ? openNewBrain(place, choices.name) : openBrain(place);
  created.push(...initVault(vaultAt(root)).created);
  // Last, so that an init which was cut off has not made a brain, and the next one completes it.
  if (isNew) write(CONFIG_FILE);

  for (const name of unsearched) printError(`search skips ${name}/, which bf uses; to have its notes found, move them`);
  return { root, created };
}

function stands(path: string): boolean {
  return fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Those of the folders that bf claims where the owner already keeps notes. */
function foldersWithUnsearchedNotes(root: string, starters: string[]): string[] {
  const folders = ["", "Brain"].flatMap((parent) => listFolder(join(root, parent)).map((name) => join(parent, name)));
  const isClaimed = (path: string) => !isSearchedFolder(path) && !/(^|\/)(\.|node_modules$)/.test(path);
  const holdsNotes = (path: string) => {
    const names = unlessMissing(() => fs.readdirSync(join(root, path), { recursive: true, encoding: "utf8" })) ?? [];
    return names.some((name) => isNoteName(name) && !starters.includes(join(path, name)));
  };
  return folders.filter(isClaimed).filter(holdsNotes);
}

export function nameFrom(folder: string): string {
  const words = basename(folder)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z][a-z0-9]*/g);
  return words?.join("-").slice(0, 64) ?? "brain";
}
