import fs from "node:fs";
import { findBrainRoot } from "../../config/brain.ts";
import { wrongHost } from "../../config/host.ts";
import { loadConfig } from "../../config/load.ts";
import { openBrain } from "../../config/state-folder.ts";
import { consoleAddress, consoleToken } from "../../console/token.ts";
import { validate } from "../../runtime/reports/validate.ts";
import { writeAtomic } from "../../system/files.ts";
import { complain, type GlobalOptions, print, printJson } from "../output.ts";
import { defineService, serviceName } from "../service/definition.ts";
import { launchd } from "../service/launchd.ts";
import { systemd } from "../service/systemd.ts";

const kinds = { systemd, launchd };

interface ServiceOptions extends GlobalOptions {
  kind: keyof typeof kinds;
  web?: number;
}

export async function install(options: ServiceOptions) {
  const { definition, unit, text, warnings } = prepare(options);
  const kind = kinds[options.kind];
  // Before the start, so that the service finds this token and makes no other.
  const url = options.web && consoleAddress(options.web, consoleToken(definition.brain));
  writeAtomic(unit.file, text, { mode: 0o644 });
  warnings.push(...(await kind.start(unit.name)));
  warnings.forEach(complain);
  const lines = [`Installed and started ${unit.file}`, `Its log: ${kind.logCommand(definition)}`];
  if (url) lines.push(`Console: ${url}`);
  print(options, { ...unit, warnings, console: url }, () => lines.join("\n"));
}

/** Needs no valid bf.yaml. */
export async function uninstall(options: ServiceOptions) {
  const kind = kinds[options.kind];
  const name = serviceName(openBrain(findBrainRoot(options.brain)));
  const file = kind.fileOf(name);
  const removed = fs.existsSync(file);
  if (removed) await kind.remove(name);
  const words = removed ? `Stopped and removed ${file}` : "This brain has no service.";
  print(options, { kind: options.kind, name, file, removed }, () => words);
}

/** Piped, it still prints the file itself, so that it can be saved. */
export function printUnit(options: ServiceOptions) {
  const { unit, text, warnings } = prepare(options);
  warnings.forEach(complain);
  if (options.json) printJson({ ...unit, text, warnings });
  else process.stdout.write(text);
}

function prepare({ brain, kind, web }: ServiceOptions) {
  const root = findBrainRoot(brain);
  const elsewhere = wrongHost(loadConfig(root));
  const definition = defineService(openBrain(root), web);
  const { name } = definition;
  return {
    definition,
    unit: { kind, name, file: kinds[kind].fileOf(name) },
    text: kinds[kind].render(definition),
    // The service gets this PATH, so it misses the commands that validation misses.
    warnings: [...validate(root).warnings, ...(elsewhere ? [elsewhere] : [])],
  };
}
