import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import * as z from "zod";
import type { KindSettings } from "../config/sensor-kinds.ts";
import type { BrainRecord } from "../records/store.ts";
import { errorCode, Failure } from "../system/failure.ts";
import { abbreviateHome, expandHome, userPath } from "../system/paths.ts";
import { formatTime, SECOND } from "../system/time.ts";
import type { Collected, SensorRun, SensorSetup } from "./sensor.ts";

type Run = SensorRun<KindSettings["git"]>;

// Only a NUL cannot occur in a commit message, so -z separates the commits with one.
const FORMAT = ["-z", "--format=%H%n%ct%n%aN%n%s%n%b", "--encoding=UTF-8", "--no-show-signature"];

const FOR_ANOTHER_OWNER = "it is another user's, so clone it, or list it in git's safe.directory if you trust it";

const lastRun = z.object({ tips: z.array(z.string().regex(/^[0-9a-f]+$/)), since: z.number() });

/**
 * A commit may be fetched days after it was made, when its window has passed. So after the first run, what counts
 * is whether the branches held it last time.
 */
export async function collect(run: Run): Promise<Collected> {
  const { tips: known = [], since = run.window.start } = lastRun.safeParse(run.state).data ?? {};
  const tips = branchTips(run);
  if (tips.length === 0) return { records: [], state: { tips, since } };
  const revisions = [...tips, ...known.map((tip) => `^${tip}`)].join("\n");
  const from = `--since=${new Date(since).toISOString()}`;
  const log = git(run, ["log", "--ignore-missing", "--stdin", from, ...FORMAT], `${revisions}\n`);
  const commits = log.split("\0").filter(Boolean).map(toRecord);
  // One that is dated ahead of the clock would never be listed again, so only an earlier end holds.
  const end = run.window.end < run.now ? run.window.end : Number.POSITIVE_INFINITY;
  return { records: commits.filter(({ time = "" }) => Date.parse(time) < end), state: { tips, since } };
}

function branchTips(run: Run): string[] {
  const tips = git(run, ["rev-list", "--no-walk", "--branches", "--remotes", "--ignore-missing", "HEAD", "--"]);
  return tips.split("\n").filter(Boolean);
}

function toRecord(commit: string): BrainRecord {
  const [id = "", seconds, author, title, ...body] = commit.split("\n");
  return {
    id,
    title: title || "(no message)",
    text: body.join("\n").trim() || undefined,
    time: formatTime(Number(seconds) * SECOND),
    attributes: { author },
  };
}

function git({ root, settings, maxBytes }: Run, args: string[], input?: string): string {
  // Git sets these for its hooks, and they would stand in for the path.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, LC_ALL: "C" };
  const options = { input, env, encoding: "utf8", maxBuffer: maxBytes } as const;
  const { status, stdout, stderr, error } = spawnSync("git", ["-C", userPath(root, settings.path), ...args], options);
  if (errorCode(error) === "ENOENT") throw new Failure("git was not found; install it");
  if (errorCode(error) === "ENOBUFS")
    throw new Failure(`git printed more than its max_bytes of ${maxBytes}; raise that`);
  if (status === 0) return stdout;
  const cause = stderr.split("\n", 1)[0]?.replace(/^fatal: /, "");
  const remedy = stderr.includes("safe.directory") ? FOR_ANOTHER_OWNER : "check the path";
  throw new Failure(`git cannot read ${settings.path}: ${cause}; ${remedy}`);
}

export const setup: SensorSetup = {
  summary: "the commits of a repository",
  guide: "Collects the commits on every branch of a repository on this machine. It never fetches.",
  questions: [{ key: "path", label: "the repository's folder" }],
  refresh: "1h",
  settings({ path = "" }) {
    if (/^(\w+:\/\/|[\w.-]+@[\w.-]+:)/.test(path)) {
      throw new Failure("the git sensor reads a folder, not an address; clone the repository, and give its folder");
    }
    return { path: abbreviateHome(resolve(expandHome(path))) };
  },
};
