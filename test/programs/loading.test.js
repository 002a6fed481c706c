import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createBrain, repository } from "../support/brain.js";
import { startProcess } from "../support/process.js";

function programFiles(name) {
  return {
    [`programs/${name}/words.ts`]: `\uFEFFexport const word: string = "${name}";\r\n`,
    [`programs/${name}/prompt.md`]: `${name} heard {{input}}`,
    [`programs/${name}/main.ts`]: `
      import { agent } from "brainframe";
      import { word } from "./words${name === "north" ? "" : ".js"}";
      export const echo = agent("echo", { promptFile: "prompt.md", command: ["sh", "-c", "cat; echo ' in '" + word] });
      export function main() { throw new Error("importing must start nothing"); }`,
  };
}

test("a script gets other programs' agents, each with its own neighbours, under bf and under plain node", async () => {
  const brain = createBrain(
    {},
    {
      ...programFiles("north"),
      ...programFiles("south"),
      "script.mjs": `
        import { agent, program } from "brainframe";
        const own = agent("own", { prompt: "{{input}}", command: ["cat"] });
        const agents = [(await program("north")).echo, (await program("south")).echo, own];
        const runs = await Promise.all(agents.map((one) => one(process.argv[2], { wait: true })));
        console.log(JSON.stringify(runs.map((run) => run.output())));`,
    },
  );
  const answers = ["north heard hello in north", "south heard hello in south", "hello"];

  expect(await brain.json(["program", "run", "script.mjs", "hello"])).toEqual(answers);

  mkdirSync(brain.path("node_modules"));
  symlinkSync(repository, brain.path("node_modules/brainframe"));
  const plain = startProcess([process.execPath, "script.mjs", "hello"], { cwd: brain.root, env: brain.env });
  expect(await plain.exited).toMatchObject({ code: 0, stderr: "", json: answers });
  expect(["north.echo", "south.echo", "script.own"].map((agent) => brain.records(agent).length)).toEqual([2, 2, 2]);
});

test.each([
  ["a missing main.ts", { "notes.md": "" }, /programs\/job\/main\.ts is missing/],
  ["a syntax error", { "main.ts": 'import "./b.ts";', "b.ts": "\nconst = 1;" }, /programs\/job\/b\.ts:2: SyntaxError/],
  ["a throw", { "main.ts": 'type A = 1;\nexport function main() {\nthrow new Error("Oh");}' }, /job\/main\.ts:3: Oh/],
  ["an exit", { "main.ts": "export function main() {\nprocess.exit(1);}" }, /job\/main\.ts:2: .*process\.exit\(1\)/],
])("%s fails the program in one line that says where", async (_, files, line) => {
  const brain = createBrain();
  for (const [file, text] of Object.entries(files)) brain.write(`programs/job/${file}`, text);

  const { code, stderr } = await brain.bf(["program", "run", "job"]);

  expect(code).toBe(1);
  expect(stderr.trimEnd().split("\n")).toEqual([expect.stringMatching(line)]);
});
