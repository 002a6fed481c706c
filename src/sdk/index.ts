import { join } from "node:path";
import { findBrainRoot } from "../config/brain.ts";
import type * as Api from "../programs/api.ts";
import { mainFile, requireProgram } from "../programs/folder.ts";
import { importUserCode } from "../programs/user-code.ts";
import { callersProgram, declare, declared, settingsOf } from "./declarations.ts";
import { RunError } from "./run-error.ts";

// The queue is loaded by the first call or send, since most hooks make none.

const agent: typeof Api.agent = (name, options) => {
  const settings = declare(name, options);
  const callable = async (text: string, callOptions?: unknown) =>
    await (await import("./call.ts")).call(settings, text, callOptions);
  const made = Object.defineProperty(callable, "name", { value: name }) as Api.Agent;
  declared.set(settings.name, made);
  settingsOf.set(made, settings);
  return made;
};

const program: typeof Api.program = async (name) => {
  const root = findBrainRoot();
  await importUserCode(root, join(root, mainFile(root, requireProgram(root, name))));
  return Object.fromEntries(agentsOf(name).map((one) => [one.name, one]));
};

const send: typeof Api.send = async (channel, text, options) => {
  const { program: sender } = callersProgram(findBrainRoot());
  return (await import("./send.ts")).sendAs(sender, channel, text, options);
};

export function agentsOf(name: string): Api.Agent[] {
  return [...declared].filter(([fullName]) => fullName.startsWith(`${name}.`)).map(([, one]) => one);
}

export const api = { agent, program, send, RunError };

/** Makes `import "brainframe"` give this copy of the API, so that a process has one. */
export function offerApi(): void {
  Object.assign(globalThis, { [Symbol.for("brainframe")]: api });
}
