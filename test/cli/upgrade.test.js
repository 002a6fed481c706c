import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createAble, tool } from "../support/abilities.js";
import { createBrain, repository } from "../support/brain.js";
import { assistantConfig, openHarness } from "../support/harness.js";
import { copyPackage } from "../support/package-copy.js";
import { startProcess } from "../support/process.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

const digest = (bundle) => createHash("sha256").update(bundle).digest("hex").slice(0, 16);
const WITHOUT_EXECVE = ["--import", "data:text/javascript,delete process.execve"];

/** A copy of the built package, and a watch that runs from it. */
async function watchFromCopy(brain, { flags = [], env } = {}) {
  const path = copyPackage(join(brain.scratch, "package"));
  const argv = [process.execPath, ...flags, path("dist/bf.js"), "watch", "--json"];
  const watch = startProcess(argv, { cwd: brain.root, env: { ...brain.env, ...env } });
  await watch.event({ event: "ready" });

  /** Installs a release whose `ready` event carries its number and its pid. */
  function upgrade(release) {
    const [launcher, bundle] = ["bf.js", "cli.cjs"].map((file) =>
      fs.readFileSync(join(repository, "dist", file), "utf8"),
    );
    const next = bundle.replace('{event:"ready"}', `{event:"ready",release:${release},pid:process.pid}`);
    const sizes = JSON.parse(fs.readFileSync(path("dist/sizes.json")));
    fs.writeFileSync(path("dist/sizes.json"), JSON.stringify({ ...sizes, "cli.cjs": next.length }));
    fs.writeFileSync(path("dist/cli.cjs"), next);
    fs.writeFileSync(path("dist/bf.js"), launcher.replaceAll(digest(bundle), digest(next)));
  }
  return { watch, upgrade, path };
}

/** A module that adds an x to `log` whenever the process reads a file of that name. */
function notingReadsOf(name, log) {
  return `data:text/javascript,import fs from "node:fs"; const read = fs.readFileSync;
    fs.readFileSync = (file, ...rest) => {
      if (String(file).endsWith("${name}")) fs.appendFileSync("${log}", "x");
      return read(file, ...rest);
    };`;
}

const parentOf = (pid) => Number(execFileSync("ps", ["-o", "ppid=", "-p", String(pid)], { encoding: "utf8" }));

test("an upgraded watch finishes its run, starts nothing, and leaves the rest to the new release", slow, async () => {
  const schedules = { first: { every: "1d" }, second: { every: "1d" } };
  const brain = createBrain({ assistants: { helper: assistantConfig("helper", { schedules }) } });
  const harness = openHarness(brain);
  harness.hold();
  const { watch, upgrade } = await watchFromCopy(brain);
  await harness.started();
  upgrade(2);
  await watch.event({ event: "upgraded" });
  harness.release();
  await watch.event({ event: "job", state: "done" }, 2);

  const story = watch.events().filter(({ event }) => event !== "admitted");
  expect(story.map(({ event }) => event).join(" ")).toBe("ready started upgraded job ready started job");
  const { pid } = await watch.event({ release: 2 });
  expect(pid === watch.pid).toBe("execve" in process);
  expect(await watch.stop()).toMatchObject({ code: 0, stderr: "" });
});

test("an upgraded watch still knows the machine's zone from the brain's", slow, async () => {
  const helper = assistantConfig("helper", { reply: {} });
  const brain = createBrain({ timezone: "Europe/Paris", assistants: { helper } });
  const { watch, upgrade } = await watchFromCopy(brain, { env: { TZ: "Asia/Tokyo" } });
  upgrade(2);
  await watch.event({ release: 2 });

  brain.configure({ assistants: { helper: { ...helper, reminders: true, schedules: { soon: { every: "1d" } } } } });
  expect((await openHarness(brain).started()).context.timezone).toBe("Asia/Tokyo");
});

test("an upgraded watch answers its chats until its task has ended", slow, async () => {
  const { brain, claude, ask, turn } = createAble(["tasks"]);
  const { watch, upgrade } = await watchFromCopy(brain);
  claude.onTurn(tool("start_task", { title: "Long", prompt: "Work." }), { say: "ok" });
  claude.onTurn({ wait: "end" }, { say: "Done." });
  await ask("Start it");
  await claude.received(2);
  upgrade(2);
  await watch.event({ event: "upgraded" });
  expect((await turn("Still there?")).reply).toBe("ok");
  expect(watch.events().filter(({ event }) => event === "ready")).toHaveLength(1);
  claude.open("end");
  await watch.event({ release: 2 });
});

test("without execve, every release is a child of the first, which passes signals on", slow, async () => {
  const { watch, upgrade } = await watchFromCopy(createBrain(), { flags: WITHOUT_EXECVE });
  upgrade(2);
  const second = await watch.event({ release: 2 });
  upgrade(3);
  const third = await watch.event({ release: 3 });

  expect(isAlive(second.pid)).toBe(false);
  expect(parentOf(third.pid)).toBe(watch.pid);
  expect(await watch.stop("SIGINT")).toMatchObject({ code: 130, stderr: "" });
  expect(isAlive(third.pid)).toBe(false);
});

test("under a service it exits with 75, but not while the install lacks part of a file", slow, async () => {
  const brain = createBrain();
  const checks = join(brain.scratch, "checks");
  const { watch, upgrade, path } = await watchFromCopy(brain, {
    flags: [...WITHOUT_EXECVE, "--import", notingReadsOf("sizes.json", checks)],
    env: { BF_SUPERVISOR: "service" },
  });
  const library = path("dist/vendor/grammy.cjs");
  const whole = fs.readFileSync(library);
  fs.truncateSync(library, 1000);
  upgrade(2);
  await until(() => fs.existsSync(checks) && fs.readFileSync(checks, "utf8") === "xx");
  expect(watch.events()).toEqual([{ event: "ready" }]);

  fs.writeFileSync(library, whole);
  expect(await watch.exited).toMatchObject({ code: 75, stderr: "" });
});

test("a watch that is stopped while it finishes its work does not come back", slow, async () => {
  const brain = createBrain({
    assistants: { helper: assistantConfig("helper", { schedules: { daily: { every: "1d" } } }) },
  });
  openHarness(brain).hold();
  const { watch, upgrade } = await watchFromCopy(brain);
  upgrade(2);
  await watch.event({ event: "upgraded" });

  expect(await watch.stop()).toMatchObject({ code: 0 });
  expect(watch.events({ event: "ready" })).toHaveLength(1);
});
