import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, constants } from "node:zlib";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { createBrain } from "../support/brain.js";
import { copyPackage } from "../support/package-copy.js";
import { startProcess } from "../support/process.js";
import { slow } from "../support/tags.js";

const library = "dist/vendor/modelcontextprotocol-sdk.cjs";
const REQUEST = '{"jsonrpc":"2.0","id":1,"method":"nope"}\n';

/** A brain, and a copy of the package that has compiled nothing yet. */
function freshPackage() {
  const brain = createBrain();
  const path = copyPackage(join(brain.scratch, "package"));
  return { brain, path, options: { cwd: brain.root, env: brain.env } };
}

test("a server that its harness ends with SIGTERM leaves its compiled code", slow, async () => {
  const { path, options } = freshPackage();
  const server = spawn(process.execPath, [path("dist/bf.js"), "mcp"], options);
  server.stdin.write(REQUEST);
  await once(server.stdout, "data");
  server.kill("SIGTERM");
  await once(server, "close");
  expect(fs.readdirSync(path("dist/compiled"))).toContainEqual(expect.stringMatching(/-mcp$/));
});

test("a library runs from its compiled code, until a release changes it", slow, async () => {
  const { path, options } = freshPackage();
  const edit = (from, to) => fs.writeFileSync(path(library), fs.readFileSync(path(library), "utf8").replace(from, to));
  async function refusal() {
    const server = startProcess([process.execPath, path("dist/bf.js"), "mcp"], { ...options, stdin: REQUEST });
    return (await server.exited).json.error.message;
  }
  expect(await refusal()).toBe("Method not found");

  // V8 compares only the length of the source.
  edit(/Method not found/g, "Method not known");
  expect(await refusal()).toBe("Method not found");
  edit(/^.*/, `// ${"0".repeat(16)}`);
  expect(await refusal()).toBe("Method not known");
});

const compiled = (path) => (fs.existsSync(path("dist/compiled")) ? fs.readdirSync(path("dist/compiled")) : []);

test("a command's help leaves no compiled code, which would lack all that the command does", slow, async () => {
  const { path, options } = freshPackage();
  const run = (...args) => startProcess([process.execPath, path("dist/bf.js"), ...args], options).exited;

  expect(await run("validate", "--help")).toMatchObject({ code: 0 });
  expect(compiled(path)).toEqual([]);
  await run("validate");
  expect(compiled(path)).toEqual([expect.stringMatching(/-validate$/)]);
});

test("a watch adds to its compiled code what its start needed, whatever the first watch ran", slow, async () => {
  const { brain, path, options } = freshPackage();
  async function cacheAfterWatch(awaited) {
    const watch = startProcess([process.execPath, path("dist/bf.js"), "watch", "--json"], options);
    await watch.event(awaited);
    await watch.stop();
    return fs.statSync(path(`dist/compiled/${compiled(path).find((name) => name.endsWith("-watch"))}`));
  }
  const first = await cacheAfterWatch({ event: "ready" });

  const schedules = { daily: { every: "1d" } };
  const helper = { prompt: "prompt.md", command: ["cat"], schedules };
  brain.write("prompt.md", "Hello");
  brain.write("bf.yaml", stringify({ version: 8, name: "test", assistants: { helper } }));
  expect((await cacheAfterWatch({ state: "done" })).size).toBeGreaterThan(first.size);
});

test("a package from another kind of machine opens the queue, and leaves no file behind", slow, async () => {
  const { brain, path, options } = freshPackage();
  const addOn = path(`dist/sqlite/${fs.readdirSync(path("dist/sqlite")).find((name) => name.endsWith(".node"))}`);
  const params = { [constants.BROTLI_PARAM_QUALITY]: 0 };
  fs.writeFileSync(`${addOn}.br`, brotliCompressSync(fs.readFileSync(addOn), { params }));
  fs.rmSync(addOn);
  const env = { ...options.env, TMPDIR: fs.mkdtempSync(join(brain.scratch, "tmp-")) };

  const update = await startProcess([process.execPath, path("dist/bf.js"), "update"], { ...options, env }).exited;

  expect(update).toMatchObject({ code: 0, stderr: "" });
  expect(fs.readdirSync(env.TMPDIR)).toEqual([]);
});
