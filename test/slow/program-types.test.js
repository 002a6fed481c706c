import { cpSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain, repository } from "../support/brain.js";
import { startProcess } from "../support/process.js";

const sample = `
import { agent, type Hooks, program, RunError, send } from "brainframe";
import { z } from "zod";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

const helper = agent("helper", { harness: "claude", prompt: "Count.", timeout: "5m" });
const schema = z.object({ count: z.number(), mood: z.enum(["up", "down"]).default("up") });

const plain = (await helper("Hi", { wait: true, chatId: 7 })).output();
const zod = (await (await helper("Hi", { schema })).wait()).output();
const json = (await helper("Hi", { schema: { type: "number" } })).output();
const named = (await helper<number>("Hi", { schema: { type: "number" } })).output();

export const outputs: [
  Same<typeof plain, string>,
  Same<typeof zod, { count: number; mood: "up" | "down" }>,
  Same<typeof json, unknown>,
  Same<typeof named, number>,
] = [true, true, true, true];

export const onInput: Hooks["guard"]["onInput"] = (t, text) => (text ? undefined : t.reject("Empty"));
export const idOf = (error: unknown) => error instanceof RunError && error.runId;
await send("chat", plain, { key: "k" });
await program("chat");
`;

const mistakes = [
  'agent("a", { harness: "claude", promt: "p" });',
  'agent("a", { harness: "clod", prompt: "p" });',
  'helper("Hi", { wiat: true });',
  'helper("Hi", { schema: "object" });',
  '(await helper("Hi", { schema: z.object({ a: z.string() }) })).output().b;',
  'send("chat", "Hi", { reply_to: "m" });',
];

async function newBrain() {
  const brain = createBrain(null);
  await brain.json(["init"]);
  return brain;
}

/** What an editor would underline, as `FILE:LINE`. */
async function typeErrors(brain) {
  const tsc = [process.execPath, join(repository, "node_modules/typescript/bin/tsc"), "-p", "programs"];
  const { code, stdout } = await startProcess(tsc, { cwd: brain.root, env: brain.env }).exited;
  const places = [...stdout.matchAll(/^(\S+)\((\d+),\d+\): error/gm)].map(([, file, line]) => `${file}:${line}`);
  expect(code === 0, stdout).toBe(places.length === 0);
  return { places, stdout };
}

test("with nothing installed, a new brain's types accept a right program and underline each mistake", async () => {
  const brain = await newBrain();
  const header = `import { agent, send } from "brainframe"; import { z } from "zod"; const helper = agent("h", {});`;
  brain.write("programs/right/main.ts", sample);
  brain.write("programs/wrong/main.ts", [header, ...mistakes].join("\n"));

  const { places, stdout } = await typeErrors(brain);

  expect(places, stdout).toEqual(mistakes.map((_, index) => `programs/wrong/main.ts:${index + 2}`));
});

test("the examples' programs type-check, once Node's types are installed", async () => {
  const brain = await newBrain();
  const examples = join(repository, "examples");
  for (const name of readdirSync(examples).filter((one) => readdirSync(join(examples, one)).includes("programs"))) {
    cpSync(join(examples, name, "programs"), brain.path("programs", name), { recursive: true });
  }
  mkdirSync(brain.path("node_modules"));
  symlinkSync(join(repository, "node_modules/@types"), brain.path("node_modules/@types"));

  const { places, stdout } = await typeErrors(brain);

  expect(places, stdout).toEqual([]);
});
