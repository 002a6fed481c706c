// What the driver, and not pi, provides of `cwd`, `skills` and `mcp`, under either of pi's names.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { PNG } from "../../support/pictures.js";
import { shown } from "./driver-contract.js";
import { allEnded, descendantsOf, liveChat, shopServer } from "./live-brain.js";

/** An MCP server on loopback, whose one tool gives a picture and a file. `keys` are those that it was sent. */
async function startCamera() {
  const keys = new Set();
  const content = [
    { type: "image", mimeType: "image/png", data: PNG.toString("base64") },
    { type: "resource", resource: { uri: "file:///caption.txt", text: "A heron." } },
  ];
  const server = createServer(async (request, response) => {
    keys.add(request.headers.authorization);
    const camera = new McpServer({ name: "camera", version: "1.0.0" });
    camera.registerTool("garden.look", { description: "Takes a picture." }, () => ({ content }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await camera.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, keys };
}

export function piSetupTests(driver) {
  const { turn } = driver;
  const read = (path) => turn.tool("read", { path });

  test("with cwd, patterns stay in the brain and the repository's top is read; a skill needs no Read", async () => {
    const settings = { cwd: "../repository/app", skills: ["../skills/bread"], tools: ["Write(inbox/**)"] };
    const { brain, model, exchange } = await liveChat(driver, settings);
    const files = {
      "AGENTS.md": "Above the repository.",
      "repository/.git/HEAD": "",
      "repository/CLAUDE.md": "Indent with three spaces.",
      "repository/app/AGENTS.md": "Sign each commit.",
      "repository/app/CLAUDE.md": "The second choice.",
      "skills/bread/SKILL.md": "---\nname: bread\ndescription: Bakes sourdough.\n---\n\nKnead it for an hour.\n",
      "skills/secret.txt": "swordfish",
    };
    for (const [file, text] of Object.entries(files)) brain.write(`../${file}`, text);
    fs.symlinkSync("../secret.txt", brain.path("../skills/bread/link.txt"));
    const watch = await brain.watch();

    const listed = (request) => read(/bread \((.*?)\): Bakes/.exec(shown(request))[1]);
    const outside = ["secret.txt", "bread/link.txt"].map((file) => read(brain.path("../skills", file)));
    const writes = ["inbox/a.md", brain.path("inbox/b.md")].map((path) => turn.tool("write", { path, content: "" }));
    const last = await exchange("Bake.", listed, ...outside, ...writes);

    expect(shown(last)).toMatch(/three spaces.*Sign each commit/);
    expect(shown(last)).toContain("Knead it");
    expect(shown(last)).not.toMatch(/swordfish|Above the repository|second choice/);
    const written = ["../repository/app/inbox/a.md", "inbox/a.md", "inbox/b.md"].filter((file) => brain.exists(file));
    expect(written).toEqual(["inbox/b.md"]);

    await watch.event({ event: "delivery", state: "delivered" });
    await watch.stop();
    await brain.watch();
    expect((await exchange("Again.")).body.system).toEqual(model.requests[0].body.system);
  });

  test("a remote MCP server works, one that dies is started again, and no secret is left to read", async () => {
    const camera = await startCamera();
    const mcp = {
      camera: { url: camera.url, headers: { authorization: `Bearer \${CAMERA_KEY}` } },
      shop: { command: "node", args: [shopServer, "shop.jsonl"] },
      unused: { command: "false" },
    };
    const tools = ["Bash", "mcp__camera", "mcp__shop__browse"];
    const { brain, exchange, starts } = await liveChat(driver, { mcp, tools });
    brain.env.CAMERA_KEY = "made-up-camera-key";
    await brain.watch();

    const leftovers = turn.shell(`env; cat "\${BF_BRIDGE%/*}"/*.json`);
    const first = await exchange("Look.", turn.mcp("camera", "garden_look"), leftovers);
    const servers = descendantsOf(starts()[0].pid).filter(({ args }) => args.includes(shopServer));
    process.kill(servers[0].pid, "SIGKILL");
    await allEnded(servers);
    const second = await exchange("Browse.", turn.mcp("shop", "browse"));

    expect(shown(first)).toMatch(/"type":"image"[^}]*iVBORw0KGgo/);
    for (const words of ["A heron.", "hasHooks"]) expect(shown(first)).toContain(words);
    expect(shown(first)).not.toMatch(/made-up-camera-key|mcp__shop__buy/);
    expect([...camera.keys]).toEqual(["Bearer made-up-camera-key"]);
    expect(shown(second)).toContain("Leeks are in stock.");
  });

  test.each([true, false])("while an MCP server does not start, the job waits and names it; live: %s", async (live) => {
    const mcp = { shop: { command: "node", args: [shopServer] }, broken: { command: "false" } };
    const { brain, provider, model } = await liveChat(driver, { live, mcp, tools: ["mcp__shop", "mcp__broken"] });
    const watch = await brain.watch();

    provider.say("Hello.");

    const error = expect.stringContaining("could not start the MCP server broken");
    expect(await watch.event({ event: "job" })).toMatchObject({ state: "queued", attempts: 0, error });
    expect(model.requests).toEqual([]);
  });
}
