import fs from "node:fs";
import type { Brain } from "../../config/brain.ts";
import { loadConfig } from "../../config/load.ts";
import { requireSecret, saveSecret, storedSecret } from "../../config/secrets.ts";
import { readServiceSecrets, type ServiceSecrets, serviceSecretsFile } from "../../config/service-secrets.ts";
import { claimBrain, openBrain } from "../../config/state-folder.ts";
import { consoleAddresses, consoleToken } from "../../console/token.ts";
import { writeAtomic } from "../../system/files.ts";
import { describeConsole } from "../event-lines.ts";
import { print, printError, printJson } from "../output.ts";
import { defineService, type ServiceKind, serviceName } from "../service/definition.ts";
import { launchd } from "../service/launchd.ts";
import { homeOf, type SubjectOptions, subjectOf } from "../service/subject.ts";
import { systemd } from "../service/systemd.ts";
import { type KeptVariables, keptVariables, namesIn } from "../service/variables.ts";

export const kinds = { systemd, launchd };

interface ServiceOptions extends SubjectOptions {
  kind: keyof typeof kinds;
  env?: string[];
}

export async function install(options: ServiceOptions) {
  const { unit, logCommand, variables, warnings, web } = await installService(options);
  warnings.forEach(printError);
  const lines = [
    `Installed and started ${unit.file}`,
    `Its log: ${logCommand}`,
    `Kept from this shell: ${variables.join(", ")}`,
    ...(web ? describeConsole(web) : []),
  ];
  const result = { ...unit, variables, warnings, console: web?.url, console_outside: web?.outside_url };
  print(options, result, () => lines.join("\n"));
}

export async function installService(options: ServiceOptions) {
  const brain = homeOf(options, claimBrain);
  const kept = keptVariables(options.env ?? []);
  const { definition, unit, text, secrets, warnings } = prepare(brain, kept, options);
  const kind = kinds[options.kind];
  // Before the start, so that the service finds this token and makes no other.
  const web = options.web
    ? consoleAddresses(options.web, loadConfig(brain.root).console?.origin, consoleToken(brain))
    : undefined;
  const saved = saveNamedSecrets(brain, secrets);
  warnings.push(...replaceSecrets(brain, kept.secrets));
  warnings.push(...(await writeAndStart(kind, unit, text)));
  const variables = ["PATH", ...Object.keys(kept.plain), ...namesIn(kept.secrets), ...saved];
  return { unit, logCommand: kind.logCommand(definition), variables, warnings, web };
}

/** Without a service manager, a file left behind would pass for a broken service, which uninstall could not remove. */
async function writeAndStart(kind: ServiceKind, unit: { name: string; file: string }, text: string): Promise<string[]> {
  const wasInstalled = fs.existsSync(unit.file);
  writeAtomic(unit.file, text, { mode: 0o644 });
  try {
    return await kind.start(unit.name);
  } catch (error) {
    if (!wasInstalled && !kind.isAvailable()) fs.rmSync(unit.file);
    throw error;
  }
}

/** Saves those that only this shell holds, and gives their names. */
function saveNamedSecrets(brain: Brain, names: string[]): string[] {
  const unsaved = [...new Set(names)].filter((name) => process.env[name]?.trim() && !storedSecret(brain, name));
  for (const name of unsaved) saveSecret(brain, name, requireSecret(brain, name));
  return unsaved;
}

/** Warns of the ones that the last install had, and this one has not. */
function replaceSecrets(brain: Brain, secrets: ServiceSecrets): string[] {
  const file = serviceSecretsFile(brain);
  const names = namesIn(secrets);
  const lost = namesIn(readServiceSecrets(file)).filter((name) => !names.includes(name));
  if (names.length > 0) writeAtomic(file, JSON.stringify(secrets), { mode: 0o600 });
  else fs.rmSync(file, { force: true });
  return lost.map((name) => `the service's saved ${name} is dropped; to keep it, install again as you did before`);
}

/** Needs no valid bf.yaml. */
export async function uninstall(options: ServiceOptions) {
  const kind = kinds[options.kind];
  const brain = homeOf(options, openBrain);
  const name = serviceName(brain);
  const file = kind.fileOf(name);
  const removed = fs.existsSync(file);
  if (removed) await kind.remove(name);
  fs.rmSync(serviceSecretsFile(brain), { force: true });
  const words = removed ? `Stopped and removed ${file}` : `This ${options.pool ? "worker" : "brain"} has no service.`;
  print(options, { kind: options.kind, name, file, removed }, () => words);
}

/** Piped, it still prints the file itself, so that it can be saved. */
export function printUnit(options: ServiceOptions) {
  const brain = homeOf(options, openBrain);
  const { plain, secrets } = keptVariables([]);
  // Nothing is written here, so the file can rely only on what an install has saved.
  const saved = readServiceSecrets(serviceSecretsFile(brain));
  const { unit, text, warnings } = prepare(brain, { plain, secrets: saved }, options);
  const unsaved = namesIn(secrets).filter((name) => !namesIn(saved).includes(name));
  if (unsaved.length > 0) warnings.push(`this file leaves out ${unsaved.join(", ")}; bf service install saves secrets`);
  warnings.forEach(printError);
  if (options.json) printJson({ ...unit, text, warnings });
  else process.stdout.write(text);
}

function prepare(brain: Brain, kept: Partial<KeptVariables>, options: ServiceOptions) {
  const { kind } = options;
  const { args, secrets, warnings } = subjectOf(brain, options);
  const definition = defineService(brain, kept, args);
  const { name } = definition;
  return {
    definition,
    unit: { kind, name, file: kinds[kind].fileOf(name) },
    text: kinds[kind].render(definition),
    secrets,
    warnings: [...warnings, ...(kinds[kind].warnings?.(definition) ?? [])],
  };
}
