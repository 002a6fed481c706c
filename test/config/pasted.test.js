import { expect, test } from "vitest";
import { inspectConfig, loadConfig } from "../../src/config/load.ts";
import { createBrain } from "../support/brain.js";

const clean = `version: 8
name: test
assistants:
  helper:
    prompt: prompts/helper.md # the only one
    command: [echo, "10\u00a0km", 20\u00a0km]
    idempotent:
      - manual
`;
const load = (text) => loadConfig(createBrain(text).root);

test.each([
  ["no-break spaces", clean.replaceAll(" ", "\u00a0")],
  ["ideographic spaces", clean.replaceAll(" ", "\u3000")],
  ["zero-width spaces", clean.replace(/^/gm, "\u200b")],
  ["a Markdown fence", `\`\`\`yaml\n${clean}\`\`\`\n`],
  ["a fence and no-break spaces", `~~~\n${clean}~~~`.replaceAll(" ", "\u00a0")],
])("a file pasted with %s reads the same, and its values keep their own spaces", (_, text) => {
  expect(load(text)).toEqual(load(clean));
  expect(load(text).assistants.get("helper").command).toEqual(["echo", "10\u00a0km", "20\u00a0km"]);
});

test.each([
  [clean.replace("8", '"8"'), /:1: version: must be 8; remove the quotes/],
  [`\`\`\`\n${clean}    keep: "5"\n\`\`\``, /:10: .*keep: must be a number; remove the quotes/],
  [`${clean}    learn: "true"`, /:9: .*remove the quotes/],
  [`${clean}    model: 4.1`, /:9: .*put it in quotes/],
  [`${clean}    tools: Read`, /:9: .*brackets/],
  [`${clean}    outputs: [{ channel: { name: out } }]`, /:9: .*outputs: .*write post: CHANNEL/],
  [`${clean}    ke\u200bep: 5`, /:9: .*invisible/],
  [`${clean}    schedules: { daily: { at: “08:00” } }`, /:9: .*curly quotes/],
  [`${clean}    args: [“{{brain}}”]`, /:9: .*curly quotes/],
  [`${clean}\tkeep: 5`, /:9: is indented with a tab/],
  [clean.replace("version: ", "version:"), /:1: has no space after its colon/],
  [clean.replace("name: ", "name："), /:2: has a full-width colon/],
  [clean.replace("name: ", "name = "), /:2: has = after its key/],
])("slip %# is named with its cause", (text, cause) => {
  expect(() => load(text)).toThrow(cause);
});

test("a value that a word processor has changed gets a warning", () => {
  const { config, warnings } = inspectConfig(clean.replace("[echo,", "[echo, –print, “hello”,"));

  expect(config).toBeDefined();
  expect(warnings).toEqual([expect.stringMatching(/:6: .*dash/), expect.stringMatching(/:6: .*curly quotes/)]);
  expect(inspectConfig(clean).warnings).toEqual([]);
});

test.each([
  ["- Edit\n        - Bash", [11]],
  ["- Edit\r\n       - Bash\r\n       - Read", [11, 12]],
  ["- Edit\n      - Bash", []],
  ["- Edit - Bash", []],
  ['- "Edit\n        - Bash"', []],
  ["- |\n        Edit\n        - Bash", []],
])("a list item that YAML joins to the one above gets a warning: %j", (items, lines) => {
  const head = "version: 8\nname: test\nassistants:\n  helper:\n    prompt: prompt.md\n    harness: claude\n\n\n";
  const { config, warnings } = inspectConfig(`${head}    tools:\n      ${items}\n`);

  expect(config).toBeDefined();
  expect(warnings).toEqual(lines.map((line) => expect.stringContaining(`bf.yaml:${line}: is indented further`)));
});
