import fs from "node:fs";
import { join } from "node:path";
import { listFolder } from "../system/files.ts";
import { plural } from "../system/text.ts";
import { isError, type VaultFinding, warning } from "./findings.ts";
import { logFaults } from "./log.ts";
import { compare } from "./notes/names.ts";
import { settingsFindings } from "./settings.ts";
import {
  hasVault,
  INBOX,
  markdownIn,
  PROCESSED,
  scanRetired,
  scanRules,
  scanSignals,
  stemsIn,
  type Vault,
} from "./vault.ts";

// Signals and logs pile up for ever, and status is asked often. An edit puts a file among the last changed.
const SIGNALS_CHECKED = 100;
const LOGS_CHECKED = 10;
const MOST_NAMED = 5;

/** A line for each file of Brain/ that no longer counts as its owner wrote it. Doctor looks further. */
export function damageIn(vault: Vault): string[] {
  if (!hasVault(vault) && stemsIn(vault, "preferences").length === 0) return [];
  const scans = [scanRules(vault), scanRetired(vault), ...[INBOX, PROCESSED].map((one) => latestSignals(vault, one))];
  const findings = [
    ...settingsFindings(vault),
    ...scans.flatMap((scan) => scan.findings).filter(isError),
    ...linkFindings(vault),
    ...logFaults(vault, lastChanged(vault, "log", LOGS_CHECKED)),
  ];
  const lines = findings.map(({ path, message }) => `Brain/${path} ${message}`);
  const others = lines.length - MOST_NAMED;
  if (others <= 0) return lines;
  return [...lines.slice(0, MOST_NAMED), `Brain/ has ${plural(others, "more fault")}; bf brain doctor names them`];
}

function latestSignals(vault: Vault, folder: string) {
  const latest = new Set(lastChanged(vault, folder, SIGNALS_CHECKED));
  const stems = stemsIn(vault, folder).filter((stem) => latest.has(`${stem}.md`));
  return scanSignals(vault, folder, stems);
}

function lastChanged(vault: Vault, path: string, count: number): string[] {
  const folder = join(vault.folder, path);
  const changedAt = (name: string) => fs.lstatSync(`${folder}/${name}`, { throwIfNoEntry: false })?.ctimeMs ?? 0;
  const files = listFolder(folder).map((name) => ({ name, time: changedAt(name) }));
  files.sort((a, b) => b.time - a.time || compare(a.name, b.name));
  return files.slice(0, count).map(({ name }) => name);
}

/** The notes that are symbolic links. Rewriting one would cut it from its original, so none is read. */
export function linkFindings({ folder }: Vault): VaultFinding[] {
  const message = "is a link, and is not counted; put the file itself there";
  return ["preferences", "retired", INBOX].flatMap((path) => {
    const links = markdownIn(join(folder, path)).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => warning("symlink", `${path}/${name}`, message));
  });
}
