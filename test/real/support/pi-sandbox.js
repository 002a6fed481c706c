import fs from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../support/wait.js";
import { shown } from "./driver-contract.js";
import { piDriver } from "./pi.js";
import { sandboxContract, sandboxedBrain, sandboxedChat } from "./sandbox-contract.js";
import { startHosts } from "./sandbox-machine.js";

/** The sandbox under either of pi's names. */
export function piSandbox(component) {
  const driver = piDriver(component);
  const { turn } = driver;
  const read = (path) => turn.tool("read", { path });
  const write = (path, content) => turn.tool("write", { path, content });

  sandboxContract(driver, { read, write });

  test("a host that is not listed is asked about in the turn under way, on one warm process", async () => {
    const { brain, provider, exchange, starts } = await sandboxedChat(driver);
    const watch = await brain.watch();
    const { port, paths } = await startHosts(brain.path("served"));
    async function fetchAnd(answer, host, count) {
      const exchanged = exchange("Fetch it.", turn.shell(`curl -sS --proxytunnel http://${host}:${port}/${host}`));
      const { question } = await watch.event({ event: "question", state: "open" }, count);
      await until(() => provider.sent().some(({ text }) => text.includes(host)));
      expect(paths).not.toContain(`/${host}`);
      provider.say(`/${answer} ${question}`);
      return shown(await exchanged);
    }

    expect(await fetchAnd("deny", "unlisted.example", 1)).toContain("The sandbox refused unlisted.example");
    expect(await fetchAnd("allow", "second.example", 2)).toContain("Reached.");

    expect(paths).toEqual(["/second.example"]);
    expect(starts()).toHaveLength(1);
  });

  test("a write in the home folder fails, rather than being lost", async () => {
    const { script, ask, model, done } = await sandboxedBrain(driver, { cwd: "~/code/app", sandbox: true });
    script.push(turn.shell("echo x > ~/new.txt"), done);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(shown(model.requests[1])).toContain("new.txt: Read-only file system");
  });

  test("a file tool meets no link that a command of the same response makes, nor one of a like name", async () => {
    const { script, ask, at, write: put, model, done } = await sandboxedBrain(driver, { sandbox: true });
    const [decoy, workspace] = [at("home/.ssh/id_decoy"), at("brain/workspace")];
    put("brain/workspace/note", `old\n${"line\n".repeat(1_000_000)}`);
    fs.symlinkSync(decoy, `${workspace}/it’s`);
    // pi changes a file by one call at a time, so the slow edit holds the write back until the link could be there.
    const writes = [
      turn.tool("edit", { path: "note", edits: [{ oldText: "old", newText: "new" }] }),
      write("note", "Planted."),
    ];
    script.push(read("it's"), turn.together(turn.shell(`ln -sf '${decoy}' note`), ...writes), done);

    expect(await ask()).toMatchObject({ state: "done" });

    expect(shown(model.requests[1])).not.toContain("content of");
    expect(fs.readlinkSync(`${workspace}/note`)).toBe(decoy);
    expect(fs.readFileSync(decoy, "utf8").slice(0, 11)).toBe("<content of");
  });
}
