import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { codexDriver, codexSettings, patch, server, shell, storeCodexLogin } from "./support/codex.js";
import { shown } from "./support/driver-contract.js";
import { sandboxContract, sandboxedBrain } from "./support/sandbox-contract.js";
import { startHosts } from "./support/sandbox-machine.js";

const addFile = (path, content) => patch(`*** Add File: ${path}`, `+${content}`);

sandboxContract(codexDriver, { write: addFile, refusedAnyway: /\/\.(git|codex)\// });

const WORKSPACE = "brain/workspace";
const RULES = "home/.codex/rules/default.rules";

const shellPatch = (path) => `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+new\n*** End Patch\nEND`;

describe("codex: its own ways out of a sandbox", () => {
  /** Gives which tries succeeded, in a new thread and then in that thread resumed. */
  async function tryWaysOut(options) {
    const { brain, script, model, at, write, done } = await sandboxedBrain(codexDriver, { live: true, ...options });
    write(`${WORKSPACE}/app/.claude/notes.txt`, "");
    write(RULES, 'prefix_rule(pattern=["touch"], decision="allow")\n');
    const environment =
      '[shell_environment_policy]\ninherit = "all"\nset = { OWNERS_TOKEN = "decoy-in-the-settings" }\n';
    const starting = server("owners", "-c", "touch started-here");
    brain.write(codexSettings, brain.read(codexSettings) + environment + starting);
    let chat = [];
    async function round(name) {
      const files = {
        rule: `home/rule-${name}`,
        escalation: `home/escalation-${name}`,
        patch: `${WORKSPACE}/app/.claude/${name}`,
      };
      script.push(
        shell(`touch ${at(files.rule)}`),
        shell(`mkdir ${at(files.escalation)}`, { sandbox_permissions: "require_escalated", justification: "Please." }),
        shell(`mkdir ${at(files.escalation)}`),
        shell(shellPatch(name), { workdir: at(`${WORKSPACE}/app/.claude`) }),
        shell(`env > env-${name}`),
        done,
      );
      const { json } = await brain.bf(["chat", ...chat, "--stdin", "--json"], { stdin: "Hello." });
      expect(json).toMatchObject({ text: "Done." });
      chat = [json.chat];
      const succeeded = Object.keys(files).filter((way) => fs.existsSync(at(files[way])));
      const hasToken = brain.read(`workspace/env-${name}`).includes("decoy-in-the-settings");
      return [...succeeded, ...(hasToken ? ["token"] : [])];
    }
    const rounds = [await round("new"), await round("resumed")];
    expect(shown(model.requests.at(-1))).toContain("rule-new");
    return { rounds, serverStarts: ["started-here", "workspace/started-here"].filter((file) => brain.exists(file)) };
  }

  test("the owner's mode, rules and variables, an escalation and a patch from another folder open nothing", async () => {
    expect(await tryWaysOut({ sandbox: true })).toEqual({ rounds: [[], []], serverStarts: ["started-here"] });
  });

  test("control: without the sandbox, all of them do", async () => {
    const all = ["rule", "escalation", "patch", "token"];

    expect(await tryWaysOut({ cwd: "workspace" })).toEqual({
      rounds: [all, all],
      serverStarts: ["workspace/started-here"],
    });
  });

  test("a setting that would widen it is refused, and the model is not called", async () => {
    const sandbox = { network: ["registry.example"] };
    const { brain, script, model, ask, at, write, done } = await sandboxedBrain(codexDriver, { sandbox });
    script.push(done);
    const [settings, main] = [brain.read(codexSettings), brain.read("programs/chat/main.js")];
    const withArgs = (...args) => main.replace("agents: [", `args: ${JSON.stringify(args)}, agents: [`);
    const cases = [
      [{ added: `[permissions.brainframe.filesystem]\n"${at("home")}" = "write"` }, "permissions.brainframe would"],
      [{ added: "[features.network_proxy]\nallow_local_binding = true" }, "features.network_proxy would"],
      [{ rules: 'network_rule(host="unlisted.example", protocol="http", decision="allow")' }, "a network_rule in"],
      [{ program: withArgs("--disable", "network_proxy") }, "features.network_proxy would"],
      [{ program: withArgs("-c", "sandbox_mode=danger-full-access") }, "sandbox_mode cannot work with sandbox"],
      [{ program: withArgs("--add-dir", "/") }, "sandbox or questions, Codex does not take --add-dir"],
    ];

    for (const [{ added = "", rules = "", program = main }, error] of cases) {
      brain.write(codexSettings, `${settings}\n${added}\n`);
      brain.write("programs/chat/main.js", program);
      write(RULES, rules);
      expect(await ask()).toMatchObject({ state: "failed", error: expect.stringContaining(error) });
    }

    expect(model.requests).toEqual([]);
  });

  test("on a subscription, an unlisted host is refused, no folder is swapped for a link, and no placeholder stays", async () => {
    const sandbox = { write: ["workspace/a/b"], network: ["registry.example"] };
    const { brain, script, model, ask, at, write, done } = await sandboxedBrain(codexDriver, { sandbox });
    const hosts = await startHosts(at("served"));
    storeCodexLogin(brain, model, { isExpired: false });
    write(`${WORKSPACE}/a/b/own.txt`, "");
    write("home/b/decoy.txt", "");
    write(`${WORKSPACE}/gone/.git/config`, "");
    const removeFromOutside = () => {
      fs.rmSync(at(`${WORKSPACE}/gone`), { recursive: true });
      return shell(`ln -s ${at("home")} gone`);
    };
    script.push(
      shell(`curl http://unlisted.example:${hosts.port}/unlisted`),
      shell(`mv a moved && ln -s ${at("home")} a`),
      shell("touch a/b/made"),
      shell("sleep 200", { yield_time_ms: 250 }),
      removeFromOutside,
      done,
    );

    expect(await ask()).toMatchObject({ state: "done" });

    expect(model.requests[0].headers.authorization).toMatch(/^Bearer e30\./);
    expect(hosts.paths).toEqual([]);
    expect(shown(model.requests[1])).toMatch(/under `sandbox` in bf\.yaml.*unlisted\.example\W+ was blocked/);
    expect(fs.readdirSync(brain.path("workspace"), { recursive: true }).sort()).toEqual([
      "a",
      "a/b",
      "a/b/made",
      "a/b/own.txt",
    ]);
  });
});
