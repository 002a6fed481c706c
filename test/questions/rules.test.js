import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { standingOf } from "../../src/harnesses/ask-rules.ts";
import { namedFile } from "../../src/harnesses/gate.ts";
import { scratchFolder } from "../support/brain.js";

const bash = (command) => ({ name: "Bash", args: { command } });
const edit = (file_path) => ({ name: "Edit", args: { file_path } });
const fetch = (url) => ({ name: "WebFetch", args: { url } });
const mcp = (tool) => ({ name: `mcp__shop__${tool}`, args: {} });

test.for([
  [["Bash"], ["Bash"], bash("ls"), "asked"],
  [["Bash(git log *)"], ["Bash"], bash("git log -3"), "allowed"],
  [["Bash(git log *)"], ["Bash"], bash("git log; rm a"), "asked"],
  [["Bash(git log *)"], ["Bash(git *)"], bash("git log"), "allowed"],
  [["Bash(git *)"], ["Bash(git push *)"], bash("git push"), "asked"],
  [["Bash(git push)"], ["Bash(git push *)"], bash("git push"), "allowed"],
  [["Bash"], ["Bash(git push *)"], bash("npm test | tail"), "allowed"],
  [["Bash"], ["Bash(git push *)"], bash("cd a && /usr/bin/git -C . 'pu'sh"), "asked"],
  [["Bash"], ["Bash(git push *)"], bash("git pu\\\nsh"), "asked"],
  [["Bash"], ["Bash(git push *)"], bash("git pu$'sh'"), "asked"],
  [[], ["Bash(git push *)"], bash("ls"), "unnamed"],
  [["Bash"], ["HostBash(brew *)"], { ...bash("brew update"), name: "HostBash" }, "asked"],
  [["Bash"], ["HostBash(brew *)"], { ...bash("brew update; ls"), name: "HostBash" }, "unnamed"],
  [["mcp__shop"], ["mcp__shop__buy"], mcp("buy"), "asked"],
  [["mcp__shop"], ["mcp__shop__buy"], mcp("look"), "allowed"],
  [["mcp__shop__look"], ["mcp__shop__*"], mcp("look"), "allowed"],
  [["mcp__shop__look"], ["mcp__shop"], mcp("buy"), "asked"],
  [[], ["Bash"], { name: "mcp__bf__search", args: {} }, "unnamed"],
  [[], ["mcp__bf__helper"], { name: "mcp__bf__search", args: {} }, "unnamed"],
  [[], ["mcp__bf__helper"], { name: "mcp__bf__helper", args: {} }, "asked"],
  [["WebFetch(domain:a.test)"], ["WebFetch"], fetch("https://A.test/x"), "allowed"],
  [["WebFetch(domain:a.test)"], ["WebFetch"], fetch("https://a.test@b.test/"), "asked"],
  [["WebFetch"], ["WebFetch(domain:*.a.test)"], fetch("https://b.a.test./"), "asked"],
  [["WebFetch"], ["WebFetch(domain:a.test)"], fetch("not a URL"), "asked"],
  [["WebFetch"], ["WebFetch(domain:*)"], fetch("https://a.test/"), "asked"],
  [["Edit(notes/**)"], ["Edit"], edit("notes/a.md"), "allowed"],
  [["Edit(notes/**)"], ["Edit"], edit("notes/link/a.md"), "asked"],
  [["Edit"], ["Edit(taxes/**)"], edit("notes/link/a.md"), "asked"],
  [["Edit"], ["Edit(taxes/**)"], edit("notes/../taxes/a.md"), "asked"],
  [["Edit"], ["Edit(taxes/**)"], edit("notes/a.md"), "allowed"],
])("under tools %j and ask %j, %j is %s", async ([tools, ask, call, standing]) => {
  const root = scratchFolder();
  for (const folder of ["notes", "taxes"]) fs.mkdirSync(join(root, folder));
  fs.symlinkSync("../taxes", join(root, "notes/link"));

  expect(await standingOf({ brain: { root }, folder: root, rules: { tools, ask } }, call, namedFile(call))).toBe(
    standing,
  );
});
