import fs from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Brain } from "../config/brain.ts";
import type { Agent } from "../programs/api.ts";
import { folderOf, hookFiles, hookNameOf, mainFile } from "../programs/folder.ts";
import { exportsOf, type Point } from "../programs/points.ts";
import { MARK, type Request, type Requests, type Response } from "../programs/protocol.ts";
import { openStore } from "../programs/store.ts";
import { importUserCode, userCodeFailure } from "../programs/user-code.ts";
import { startWatchdog } from "../programs/watchdog.ts";
import { describe, Failure } from "../system/failure.ts";
import { FileFailure } from "../system/file-failure.ts";
import { isObject, jsonLine } from "../system/json.ts";
import { suggest } from "../system/suggest.ts";
import { declared, settingsOf } from "./declarations.ts";
import { enclosing } from "./enclosing.ts";
import { agentsOf, offerApi } from "./index.ts";

// The inside of a program's host: it answers the requests of programs/protocol.ts until its input closes.

type Hook = { file: string; run(...args: unknown[]): unknown };

const DECISIONS = ["reject", "deny", "ask", "done", "askAgain", "retry", "switch", "escalate"];

export function hostProgram(brain: Brain, program: string): void {
  const write = process.stdout.write.bind(process.stdout);
  const respond = (response: Response) => write(MARK + jsonLine(response));
  const exit = process.exit.bind(process);
  const leave = (error: unknown): never => {
    respond(faultOf(userCodeFailure(brain.root, error, folderOf(program))));
    return exit(1);
  };
  process.stdout.write = process.stderr.write.bind(process.stderr);
  process.exit = () => leave(new Error("it called process.exit"));
  process.on("uncaughtException", leave);
  process.on("exit", () => fs.rmSync(process.env.BF_LOADED ?? "", { force: true }));
  offerApi();
  startWatchdog();

  const answer = answererFor(brain, program);
  createInterface({ input: process.stdin })
    .on("close", () => exit(0))
    .on("line", async (line) => {
      const request = JSON.parse(line) as Request;
      try {
        respond({ id: request.id, value: await answer(request) });
      } catch (error) {
        respond({ id: request.id, ...faultOf(error) });
      }
    });
}

function faultOf(error: unknown): Response {
  return { fault: describe(error), file: error instanceof FileFailure ? error.file : undefined };
}

function answererFor(brain: Brain, program: string) {
  const store = openStore(brain.stateDir, program);
  let hooks: Promise<Map<Point, Hook>> | undefined;
  return async (request: Request): Promise<unknown> => {
    if (request.kind === "main") return describeMain(brain.root, program);
    if (request.kind === "handle") {
      enclosing.runId = request.runId;
      return handle(brain.root, program, request);
    }
    hooks ??= loadHooks(brain.root, program);
    if (request.kind === "hooks") return [...(await hooks).keys()];
    enclosing.runId = request.facts.runId;
    return callHook(brain.root, (await hooks).get(request.point), { ...request.facts, store }, request.value);
  };
}

async function loadHooks(root: string, program: string): Promise<Map<Point, Hook>> {
  const hooks = new Map<Point, Hook>();
  for (const file of hookFiles(root, program)) {
    const group = hookNameOf(file);
    const points = exportsOf(group);
    const refusal = (reason: string) => new FileFailure(`${file}: ${reason}`, file);
    for (const [name, run] of Object.entries(await importUserCode(root, join(root, file)))) {
      const point = `${group}.${name}` as Point;
      if (!points.includes(name)) throw refusal(`the export ${name} is not a hook point; ${suggest(name, points)}`);
      if (typeof run !== "function") throw refusal(`the export ${name} must be a function`);
      if (hooks.has(point)) throw refusal(`${name} is also in ${hooks.get(point)?.file}; keep one`);
      hooks.set(point, { file, run: run as Hook["run"] });
    }
  }
  return hooks;
}

async function callHook(root: string, hook: Hook | undefined, facts: object, value: unknown): Promise<unknown> {
  if (!hook) throw new Failure("a hook was removed while its run went on");
  let refusal: object | undefined;
  function decide(decision: string, value?: unknown) {
    // A refusal counts even when its `return` was forgotten.
    if (decision === "reject" || decision === "deny") refusal = { decision, value };
    if (decision === "ask") refusal ??= { decision, value };
    return { decision, value };
  }
  const methods = DECISIONS.map((decision) => [decision, (value?: unknown) => decide(decision, value)]);
  const answer = await guarding(root, hook.file, () => hook.run({ ...facts, ...Object.fromEntries(methods) }, value));
  // JSON would drop these, and they would pass for the default.
  const isUnsendable = ["function", "symbol", "bigint"].includes(typeof answer) || Number.isNaN(answer);
  return isUnsendable ? false : (answer ?? refusal);
}

async function describeMain(root: string, program: string): Promise<Requests["main"]["answer"]> {
  const main = await importUserCode(root, join(root, mainFile(root, program)));
  const agents = agentsOf(program).flatMap((one) => settingsOf.get(one) ?? []);
  return { agents, hasHandle: typeof main.handle === "function", hasMain: typeof main.main === "function" };
}

async function handle(
  root: string,
  program: string,
  { message, assistant }: Requests["handle"]["ask"],
): Promise<Requests["handle"]["answer"]> {
  const file = mainFile(root, program);
  const { handle } = await importUserCode(root, join(root, file));
  if (typeof handle !== "function")
    throw new FileFailure(`${file} exports no handle(msg), so nothing answers the chat; add one`, file);
  const route = await guarding(root, file, () => handle(message));
  const { agent: chosen, message: text } = isObject(route) ? route : { agent: route, message: undefined };
  if (text !== undefined && typeof text !== "string") {
    throw new FileFailure(`${file}: the message that handle gives must be text`, file);
  }
  return { agent: chosenAgent(program, chosen, file, assistant), text };
}

/** The settings of an agent that is given itself, or by name. Of the chat's assistant, only the name. */
function chosenAgent(program: string, chosen: unknown, file: string, assistant?: string) {
  const isName = typeof chosen === "string";
  const agent = settingsOf.get((isName ? declared.get(`${program}.${chosen}`) : chosen) as Agent);
  if (agent?.name.startsWith(`${program}.`)) return agent;
  if (isName && chosen === assistant) return assistant;
  const name = isName ? chosen : agent?.name;
  const what = name ? `the agent ${name}, which this program does not declare` : "no agent";
  const known = agentsOf(program)
    .map((one) => one.name)
    .concat(assistant ?? []);
  throw new FileFailure(`${file}: handle answered with ${what}; ${suggest(name ?? "", known)}`, file);
}

async function guarding(root: string, file: string, userCode: () => unknown): Promise<unknown> {
  try {
    return await userCode();
  } catch (error) {
    throw userCodeFailure(root, error, file);
  }
}
