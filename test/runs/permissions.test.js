import { expect, test } from "vitest";
import { askHooks, judge, judgeWithPaths, permits } from "../../src/harnesses/permissions.ts";

const tools = ["Read", "Edit(notes/**)", "Bash(git log *)", "Bash(bf search:*)", "Bash(date)"];
const shell = (command) => ({ name: "Bash", args: { command } });

test.each(["git log", "git log -3 HEAD~1", `bf search "door; code" 'a|$b' é`, "date"])("%s passes", (command) => {
  expect(permits(tools, shell(command))).toBe(true);
});

test.each([
  "git logs",
  "date -s now",
  "PAGER=id git log",
  ...["; id", "&& id", "| id", "\nid", "> file", "<(id)", "$(id)", "`id`", '"$(id)"', "\\'; id \\'", "# '\nid\n'"].map(
    (tail) => `git log ${tail}`,
  ),
])("%j passes no pattern", (command) => {
  expect(permits(tools, shell(command))).toBe(false);
  expect(permits(["Bash"], shell(command))).toBe(true);
});

test.each([
  ["git*", "gitk --all", true],
  ["git*", "git=1 rm x", false],
  ["git*", "git['$(rm x)']=1", false],
  ["CI=* npm test", "CI='a b' npm test", true],
  ["CI=* npm test", "CI=1 rm x npm test", false],
  ["*/gradlew *", "app/gradlew build", true],
  ["*/gradlew *", "rm x app/gradlew", false],
  ["./scripts/*", "./scripts/build.sh ../out", true],
  ["./scripts/*", "./scripts/../../bin/rm x", false],
  ["./scripts/*", "./scripts/.''./rm x", false],
  ["./build.sh", " ./build.sh ", true],
  ["./build.sh", "\u00a0./build.sh", false],
  ["* --version", "A=1 node --version", true],
  ["git * -m * --quiet", "git commit -m a -m b --quiet", true],
  ["ab*ba", "aba", false],
])("under the pattern %j, whether %j passes is %s", (pattern, command, passes) => {
  expect(permits([`Bash(${pattern})`], shell(command))).toBe(passes);
});

test("a long command is judged, however many wildcards its pattern has", () => {
  expect(permits(["Bash(git * -m * -m * -m * --quiet)"], shell(`git${" -m".repeat(300_000)}`))).toBe(false);
});

test("a hook can neither rescue a call nor rewrite one under a pattern of paths", async () => {
  const rewriting = (args) => ({ before: async () => ({ args }) });
  const edit = { name: "Edit", args: { file_path: "notes/a.md" } };

  expect(await judge(tools, shell("id"), rewriting({ command: "date" }))).toHaveProperty("denial");
  expect(await askHooks(tools, edit, rewriting({ file_path: "bf.yaml" }))).toHaveProperty("denial");
  expect(await askHooks(tools, edit, rewriting({ ...edit.args }))).toEqual({});
});

test("a run may call bf's reading tools and its sub-agents, and a writing one only if `tools` names it", () => {
  const own = (name) => ({ name: `mcp__bf__${name}`, args: {} });
  for (const name of ["search", "read", "helper"]) expect(permits([], own(name)), name).toBe(true);
  expect(permits([], own("brain_feedback"))).toBe(false);
  expect(permits(["mcp__bf__brain_feedback"], own("brain_feedback"))).toBe(true);
});

test.each([
  [["mcp__mail__list"], "mcp__mail__list", true],
  [["mcp__mail__list"], "mcp__mail__send", false],
  [["mcp__mail"], "mcp__mail__send", true],
  [["mcp__mail__*"], "mcp__mail__send", true],
  [["mcp__mail"], "mcp__mailer__send", false],
  [["mcp__mail__list"], "mcp__mail__list__delete", false],
  [["Bash", "Read"], "mcp__mail__list", false],
  [["mcp__bf"], "mcp__bf__brain_feedback", false],
])("under %j, whether %s passes is %s", (listed, name, passes) => {
  expect(permits(listed, { name, args: {} })).toBe(passes);
});

test("a pattern starts from the brain, and a call's relative path from the working folder", async () => {
  const isDenied = async (folder, file_path) => {
    const turn = { agent: { tools }, brain: { root: "/made-up/brain" }, folder };
    return "denial" in (await judgeWithPaths(turn, { name: "Edit", args: { file_path } }));
  };

  expect(await isDenied("/made-up/brain", "notes/a.md")).toBe(false);
  expect(await isDenied("/made-up/app", "notes/a.md")).toBe(true);
  expect(await isDenied("/made-up/app", "/made-up/brain/notes/a.md")).toBe(false);
  expect(await isDenied("/made-up/brain/notes", "a.md")).toBe(false);
});
