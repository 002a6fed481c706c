import { spawnSync } from "node:child_process";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bfScript } from "../support/brain.js";
import { helperBrain } from "../support/one-assistant.js";
import { startProcess } from "../support/process.js";
import { AWKWARD, makeAwkward } from "../support/service.js";
import { requireComponent } from "./components.mjs";

/** Has systemd read a unit, without any running service manager. At the level `debug` it prints what it understood. */
function verify(brain, text, level = "info") {
  const file = join(brain.scratch, "brainframe.service");
  writeFileSync(file, text);
  const env = { HOME: brain.env.HOME, XDG_RUNTIME_DIR: brain.scratch, SYSTEMD_LOG_LEVEL: level };
  const args = ["--user", "--man=no", "verify", file];
  return spawnSync(requireComponent("systemd-analyze"), args, { env, encoding: "utf8" });
}

describe.runIf(process.platform === "linux")("systemd-analyze", () => {
  test("accepts the unit, and reads awkward paths as they were", async () => {
    const brain = helperBrain();
    makeAwkward(brain);
    const { text } = await brain.json(["service", "print", "--json"]);
    expect(verify(brain, text)).toMatchObject({ status: 0, stderr: "" });
    expect(verify(brain, text.replace("=process", "=nonsense")).stderr).toContain("nonsense");

    const understood = verify(brain, text, "debug").stdout;
    expect(understood).toContain(`Environment: XDG_STATE_HOME=${brain.env.XDG_STATE_HOME}\n`);
    expect(understood).toContain("KillMode: process\n");
    // The command is shown quoted for a shell. `$$` becomes `$` only when it starts.
    const [, shown] = understood.match(/Command Line: .* --brain "(.*)"\n/);
    expect(shown.replace(/\\(.)/g, "$1")).toBe(brain.root.split("$").join("$$"));
  });

  test("accepts the unit when Node itself has an awkward path", async () => {
    const brain = helperBrain();
    const node = join(brain.scratch, AWKWARD);
    copyFileSync(process.execPath, node);
    const { stdout } = await startProcess([node, bfScript, "service", "print"], { cwd: brain.root, env: brain.env })
      .exited;
    expect(stdout).toContain("ExecStart=");
    expect(verify(brain, stdout)).toMatchObject({ status: 0, stderr: "" });
  });
});
