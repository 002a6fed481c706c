// Installs the package outside the checkout, as the README says to. It needs the npm registry, and micromamba.
import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, test } from "vitest";
import { repository, scratchFolder } from "../support/brain.js";

const NODES = ["20.20", "22", "24"];
// There `node:sqlite` still warns that it is experimental. One way to install is enough to see that bf hides it.
const WARNING_NODE = "24.11";
const MOST_MIB = 25;

const PROGRAM = `import { agent } from "brainframe";
import { z } from "zod";

const echo = agent("echo", { prompt: "{{input}}", command: ["head", "-n", "1"] });

export async function main(): Promise<void> {
  const run = await echo('{"n":42}', { wait: true, schema: z.object({ n: z.number() }) });
  console.log(run.output().n, process.versions.node);
}
`;

const SCRIPT = `import { agent } from "brainframe";

const echo = agent("plain", { prompt: "{{input}}", command: ["head", "-n", "1"] });
console.log((await echo("hello", { wait: true })).output());
`;

async function run([program, ...args], options) {
  return (await promisify(execFile)(program, args, options)).stdout.trim();
}

/** As `run`, for a command in which Node must find nothing to warn of. */
async function runQuietly([program, ...args], options) {
  const { stdout, stderr } = await promisify(execFile)(program, args, options);
  expect(stdout + stderr).not.toMatch(/\(node:\d+\)/);
  return stdout.trim();
}

async function mebibytesIn(folder) {
  return Math.round(Number.parseInt(await run(["du", "-sk", folder]), 10) / 102.4) / 10;
}

/** The bin folder of that release, from conda-forge. */
async function installNode(version) {
  const prefix = join(repository, ".cache", `node-${version}`);
  const create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge"];
  if (!fs.existsSync(join(prefix, "bin/npm"))) await run([...create, `nodejs=${version}`]);
  return join(prefix, "bin");
}

/** A Git repository of the files as they stand, committed or not. */
async function snapshotRepository(scratch) {
  const copy = join(scratch, "repository");
  const files = await run(["git", "ls-files", "--cached", "--others", "--exclude-standard"], { cwd: repository });
  for (const file of files.split("\n").filter((one) => fs.existsSync(join(repository, one)))) {
    fs.cpSync(join(repository, file), join(copy, file));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Snapshot"]])
    await run(["git", ...args], { cwd: copy });
  return copy;
}

const routes = {
  async "a tarball"(scratch, env) {
    await run(["npm", "pack", "--pack-destination", scratch], { cwd: repository, env });
    const tarball = fs.readdirSync(scratch).find((name) => name.endsWith(".tgz"));
    // Newer releases of npm run no dependency's install script, so none may be needed.
    return ["--ignore-scripts", join(scratch, tarball)];
  },
  "a Git URL": async (scratch) => ["--install-links", `git+file://${await snapshotRepository(scratch)}`],
};

const bins = {};

// One at a time, since they share micromamba's cache of packages.
beforeAll(async () => {
  for (const version of [...NODES, WARNING_NODE]) bins[version] = await installNode(version);
}, 10 * 60_000);

const installs = [
  ...NODES.flatMap((version) => Object.keys(routes).map((route) => [version, route])),
  [WARNING_NODE, "a tarball"],
];

describe.concurrent("it runs the demo and a TypeScript program", () => {
  test.each(installs)("on Node %s, installed from %s", async (version, route) => {
    const scratch = scratchFolder();
    const [bin, prefix, brain] = [bins[version], join(scratch, "prefix"), join(scratch, "brain")];
    const ofTheUser = Object.entries(process.env).filter(
      ([name]) => !/^npm_(?!config_(registry|cache|userconfig))/.test(name),
    );
    const installing = { ...Object.fromEntries(ofTheUser), PATH: [bin, process.env.PATH].join(delimiter) };
    const what = await routes[route](scratch, installing);
    await run(["npm", "install", "--global", "--prefix", prefix, ...what], { cwd: scratch, env: installing });
    const installed = await mebibytesIn(prefix);
    expect(installed).toBeLessThanOrEqual(MOST_MIB);
    // With no other package, there is none whose install could compile.
    expect(fs.existsSync(join(prefix, "lib/node_modules/brainframe/node_modules"))).toBe(false);

    // `cat` is named as the harness, so no agent CLI on this PATH can start.
    const using = {
      cwd: scratch,
      env: { HOME: scratch, PATH: [join(prefix, "bin"), bin, "/usr/bin", "/bin"].join(delimiter) },
    };
    expect(await runQuietly(["bf", "demo"], using)).toContain("My prompt now carries the rule");
    await runQuietly(["bf", "init", brain, "--harness", "cat"], using);
    fs.mkdirSync(join(brain, "programs/typed"));
    fs.writeFileSync(join(brain, "programs/typed/main.ts"), PROGRAM);
    expect(await runQuietly(["bf", "program", "run", "typed", "--brain", brain], using)).toMatch(`42 ${version}.`);
    expect(JSON.parse(await runQuietly(["bf", "search", "42", "--brain", brain], using)).items).toHaveLength(1);

    await runQuietly(["bf", "queue", "--brain", brain], using);
    const script = join(prefix, "lib/script.mjs");
    fs.writeFileSync(script, SCRIPT);
    expect(await runQuietly(["node", script], { ...using, cwd: brain })).toBe("hello");

    const used = await mebibytesIn(prefix);
    console.log(`From ${route} on Node ${version}: ${installed} MiB, and ${used} with the cache of these commands`);
  });
});
