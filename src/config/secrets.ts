import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import { writeAtomic } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { decodeDocument } from "../system/text.ts";
import type { Brain } from "./brain.ts";

// Secrets stand in the environment, or as NAME=VALUE lines in a file outside the brain.

const LINE = /^\s*(?:export\s+)?(\w+)\s*=\s*(.*?)\s*$/;

export const secretsFile = ({ stateDir }: Brain) => join(stateDir, "secrets.env");

function linesOf(brain: Brain): string[] {
  const file = secretsFile(brain);
  const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
  if (mode === undefined) return [];
  // An editor that saves by rename drops the mode.
  if (mode & 0o077) fs.chmodSync(file, 0o600);
  return decodeDocument(fs.readFileSync(file)).trimEnd().split("\n");
}

export function findSecret(brain: Brain, name: string): string | undefined {
  const stored = linesOf(brain)
    .map((line) => LINE.exec(line))
    .findLast((match) => match?.[1] === name)?.[2];
  return process.env[name]?.trim() || (stored && unquote(stored)) || undefined;
}

function unquote(value: string): string {
  const json = parseJson(value);
  if (json.fault === undefined && typeof json.value === "string") return json.value;
  return value.replace(/^(["'])(.*)\1$/, "$2");
}

export function requireSecret(brain: Brain, name: string): string {
  const secret = findSecret(brain, name);
  if (!secret) throw new Failure(`the secret ${name} is not set; add a line ${name}=… to ${secretsFile(brain)}`);
  return secret;
}

export function saveSecret(brain: Brain, name: string, value: string): void {
  const others = linesOf(brain).filter((line) => LINE.exec(line)?.[1] !== name);
  writeAtomic(secretsFile(brain), `${[...others, `${name}=${JSON.stringify(value)}`].join("\n")}\n`);
}
