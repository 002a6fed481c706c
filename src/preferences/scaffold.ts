import fs from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../system/files.ts";
import { packageRoot } from "../system/installation.ts";
import { commit, whileLocked } from "./changes.ts";
import { exists, INBOX, PROCESSED, SETTINGS_FILE, type Vault } from "./vault.ts";
import type { Write } from "./writes/change.ts";

export const MANUAL = "_BRAIN.md";
const BASES = ["projects", "people", "tasks", "daily", "preferences"].map((name) => `bases/${name}.base`);
const FOLDERS = [INBOX, PROCESSED, "preferences", "retired", "log"];

/** A file as this release ships it. */
export function shipped(path: string): string {
  return fs.readFileSync(join(packageRoot, "templates", "vault", path), "utf8");
}

export function missingFiles(vault: Vault): Write[] {
  const missing = [SETTINGS_FILE, MANUAL, ...BASES].filter((path) => !exists(vault, path));
  return missing.map((path) => ({ write: path, content: shipped(path) }));
}

/** Creates whatever part of Brain/ is missing, and overwrites nothing. */
export function initVault(vault: Vault) {
  for (const folder of FOLDERS) makeFolder(join(vault.folder, folder));
  return whileLocked(vault, () => {
    const changes = missingFiles(vault);
    commit(vault, changes);
    return { path: vault.folder, created: changes.map(({ write }) => `Brain/${write}`) };
  });
}
