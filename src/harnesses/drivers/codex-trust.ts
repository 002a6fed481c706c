import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as z from "zod";
import { inheritedEnvironment } from "../../system/environment.ts";
import { errorCode, Failure } from "../../system/failure.ts";
import { appendLog, logPath } from "../../system/log.ts";
import { parseShape } from "../../system/shape.ts";
import { SECOND } from "../../system/time.ts";
import type { DrivenTurn } from "../driver.ts";

// Codex skips a hook that it does not trust, without a word, and trust is a hash of its own making. So it is asked
// before every turn: a hash that we computed or kept could go stale with an upgrade, and leave the run unguarded.

const PATIENCE = 30 * SECOND;

const hookSchema = z.object({ key: z.string(), source: z.string(), currentHash: z.string() });
const responseSchema = z.object({ id: z.literal("hooks"), result: z.unknown().optional() });
const listSchema = z.object({ data: z.array(z.object({ hooks: z.array(hookSchema) })) });

interface Listing {
  result: unknown;
  stderr: string;
}

/** The value of `hooks.state` that trusts the `count` hooks which `flags` define, and no other. */
export async function trustFor(turn: DrivenTurn, flags: string[], count: number) {
  const { result, stderr } = await listHooks(turn, flags);
  const listed = listSchema.safeParse(result).data?.data[0]?.hooks ?? [];
  const ours = listed.filter(({ source }) => source === "sessionFlags");
  if (ours.length !== count) {
    const { brain, agent } = turn;
    appendLog(brain.root, agent.name, stderr);
    throw new Failure(`codex did not take the hooks that guard its tools; see ${logPath(agent.name)}, or update it`);
  }
  return Object.fromEntries(ours.map(({ key, currentHash }) => [key, { enabled: true, trusted_hash: currentHash }]));
}

async function listHooks({ brain: { root, stateDir }, withheld }: DrivenTurn, flags: string[]): Promise<Listing> {
  const requests = [
    { id: "hello", method: "initialize", params: { clientInfo: { name: "brainframe", version: "1" } } },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [root] } },
  ];
  const server = spawn("codex", ["app-server", ...flags], {
    cwd: root,
    env: { ...inheritedEnvironment(stateDir), ...Object.fromEntries(withheld.map((name) => [name, undefined])) },
    stdio: ["pipe", "pipe", "pipe"],
  });
  await once(server, "spawn").catch((error) => {
    throw errorCode(error) === "ENOENT" ? new Failure("codex is not on PATH") : error;
  });
  // It ends with its input, so it cannot outlive us.
  server.stdin.on("error", () => {}).write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  const timer = setTimeout(() => server.kill(), PATIENCE);
  const listing: Listing = { result: undefined, stderr: "" };
  server.stderr.setEncoding("utf8").on("data", (text: string) => {
    listing.stderr += text;
  });
  createInterface({ input: server.stdout }).on("line", (line) => {
    const response = parseShape(responseSchema, line);
    if (response.fault !== undefined) return;
    listing.result = response.value.result;
    server.stdin.end();
  });
  await once(server, "close").finally(() => clearTimeout(timer));
  return listing;
}
