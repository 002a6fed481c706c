import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withChannel } from "../../src/config/add-channel.ts";
import { parseConfig } from "../../src/config/load.ts";
import { findSecret, saveSecret } from "../../src/config/secrets.ts";
import { createBrain, scratchFolder } from "../support/brain.js";
import { startNtfy } from "../support/ntfy.js";
import { askHelper } from "../support/one-assistant.js";

const HEAD = "version: 8\nname: test\n";

function secretsFileOf(brain) {
  const files = fs.readdirSync(brain.env.HOME, { recursive: true });
  return join(
    brain.env.HOME,
    files.find((file) => file.endsWith("secrets.env")),
  );
}

test("a channel is added and connected, and adding it again replaces only its token", async () => {
  const original = `${HEAD}assistants:\n  helper:   # mine\n    prompt: p.md\n    command: [env]\n`.replaceAll(
    "\n",
    "\r\n",
  );
  const brain = createBrain(original, { "p.md": "{{input}}" });
  const ntfy = await startNtfy({ token: "tk_the_first_one" });

  const flags = ["--name", "push", "--api-url", ntfy.url, "--with-token"];
  const added = await brain.json(["channel", "add", "ntfy", ...flags], { stdin: "\uFEFFtk_the_first_one \r\n" });
  expect(added).toEqual({ channel: "push", kind: "ntfy", assistant: "helper", owners: [], secrets: ["PUSH_TOKEN"] });
  const edited = brain.read("bf.yaml");
  expect(edited.startsWith(`${original}    control: true\r\n    post: push\r\n`)).toBe(true);
  expect(edited).not.toContain("tk_");
  expect(fs.statSync(secretsFileOf(brain)).mode & 0o777).toBe(0o600);

  ntfy.token = "tk_the_second_one";
  const env = { MY_TOKEN: ntfy.token };
  await brain.json(["channel", "add", "ntfy", "--name", "push", "--token-env", "MY_TOKEN"], { env });
  expect(brain.read("bf.yaml")).toBe(edited);
  expect(fs.readFileSync(secretsFileOf(brain), "utf8")).toBe('PUSH_TOKEN="tk_the_second_one"\n');

  await askHelper(brain, "hello", { env: { ...env, PUSH_TOKEN: ntfy.token } });
  const environment = ntfy.texts().slice(2).join();
  expect(environment).toContain("BF_BRAIN=");
  expect(environment).not.toContain("tk_");
  expect(new Set(ntfy.messages.map(({ path }) => path)).size).toBe(1);
});

describe("editing bf.yaml", () => {
  const settings = { token: "PHONE_TOKEN", default: 7 };
  const phone = { name: "phone", kind: "telegram", settings, owners: ["7"], assistant: "a" };
  const OLD = "channels:\n  old: { desktop: {} } # first\n";
  const isSubsequence = (part, whole) => [...whole].reduce((at, one) => at + (one === part[at]), 0) === part.length;

  test.each([
    ["blocks", "assistants:\n  a:\n    prompt: p.md # why\n    command:\n      - cat\n    # later\n\n# the end"],
    ["flow", "owners: []\nchannels: {}\nassistants: {a: {prompt: p.md,   command: [cat], inputs: [ ], }}\n"],
    [
      "empty keys",
      "owners: # me\nchannels:\nassistants:\n  a:\n    inputs:\n    post:\n    prompt: p\n    command: [cat]",
    ],
    [
      "unindented lists",
      `${OLD}owners:\n- old:1 # me\nassistants:\n    a:\n        prompt: p\n        command:\n        - cat\n`,
    ],
    [
      "a block scalar",
      "assistants:\n  a:\n    prompt: p\n    command:\n      - sh\n      - |\n        echo\n\nbudget: {}\n",
    ],
    ["a merge", "assistants:\n  b: &b { prompt: p, command: [cat] }\n  a:\n    <<: *b\n"],
  ])("only adds to a file with %s, and only once", (_, body) => {
    const edited = withChannel(HEAD + body, phone);
    const config = parseConfig(edited);

    expect(config.channels.get("phone").telegram).toMatchObject({ token: "PHONE_TOKEN", allow: ["7"], default: "7" });
    expect(config.assistants.get("a")).toMatchObject({ control: true, post: "phone" });
    expect(config.assistants.get("a").inputs).toMatchObject([{ channel: { name: "phone" } }]);
    expect(config.owners.at(-1)).toBe("phone:7");
    expect(isSubsequence(HEAD + body, edited)).toBe(true);
    expect(withChannel(edited, phone)).toBe(edited);
  });

  test("keeps a post that is set, and turns control on in place", () => {
    const body = `${OLD}assistants:\n  a: { prompt: p, command: [cat], post: old, control: false } # mine\n`;
    expect(withChannel(HEAD + body, phone)).toContain(
      "post: old, control: true, inputs: [ { channel: { name: phone } } ] } # mine",
    );
  });

  test("refuses an edit that an anchor would carry to another assistant", () => {
    const body = "assistants:\n  a: &a { prompt: p, command: [cat] }\n  b: *a\n";
    expect(() => withChannel(HEAD + body, phone)).toThrow(/nothing was changed: .*anchors/);
  });
});

test("secrets.env is read as people save it, and made private again", () => {
  const brain = { stateDir: scratchFolder() };
  const file = join(brain.stateDir, "secrets.env");
  const lines = ["# A=no", "A=old", "export A = a#1 # new", "B='b \"2\"' # why", 'C="c\\d #3"', "D=“d 4”", "E="];
  const read = () => [..."ABCDE"].map((name) => findSecret(brain, name));
  for (const encoding of ["utf8", "utf16le"]) {
    fs.writeFileSync(file, `\uFEFF${lines.join("\r\n")}`, encoding);
    fs.chmodSync(file, 0o644);
    expect(read()).toEqual(["a#1", 'b "2"', "c\\d #3", "d 4", undefined]);
    expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  }
  saveSecret(brain, "A", `'"\\ #ü`);
  expect(read()).toEqual([`'"\\ #ü`, 'b "2"', "c\\d #3", "d 4", undefined]);
});
