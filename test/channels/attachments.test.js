import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { MAX_ATTACHMENT, saveAttachment } from "../../src/channels/attachments.ts";
import { createBrain } from "../support/brain.js";
import { PNG } from "../support/pictures.js";
import { jsonLines } from "../support/process.js";
import { slow } from "../support/tags.js";

const save = (brain, name, content = "text") => saveAttachment(brain.root, { name }, Buffer.from(content));

test("any name becomes a plain one, which Git ignores", () => {
  const brain = createBrain();
  const names = {
    "../../bf.yaml": "bf.yaml",
    "C:\\Users\\me\\Résumé final.pdf": "Resume_final.pdf",
    ".gitignore": "gitignore",
    "CLAUDE.md": "CLAUDE.md",
    "-rf $(x)\n\0.txt": "rf_x_.txt",
    "..": "file",
    "": "file",
    [`${"x".repeat(300)}.png`]: `${"x".repeat(76)}.png`,
  };
  for (const [name, safe] of Object.entries(names)) {
    const { path } = save(brain, name);
    expect(path.replace(/[0-9a-f]{16}-/, "HASH-")).toBe(`attachments/HASH-${safe}`);
    expect(brain.read(path)).toBe("text");
  }
  expect(save(brain, "a", "one").path).not.toBe(save(brain, "a", "two").path);

  brain.write("attachments/mine.png", "");
  const git = (...args) => execFileSync("git", args, { cwd: brain.root, env: brain.env, stdio: "pipe" }).toString();
  git("init");
  expect(git("ls-files", "-o", "--exclude-standard", "attachments")).toBe(
    "attachments/.gitignore\nattachments/mine.png\n",
  );
});

test("one that is too large is described and not saved, and update removes only ours after 30 days", async () => {
  const brain = createBrain({}, { "attachments/mine.png": "" });
  const large = save(brain, "film.mp4", Buffer.alloc(MAX_ATTACHMENT + 1));
  expect(large).toMatchObject({ name: "film.mp4", path: "", note: expect.stringContaining("20 MiB") });

  const [old, recent] = [save(brain, "old").path, save(brain, "recent").path];
  for (const [path, days] of [
    [old, 31],
    [recent, 29],
    ["attachments/mine.png", 400],
  ]) {
    fs.utimesSync(brain.path(path), 0, Date.now() / 1000 - days * 86_400);
  }
  await brain.json(["update"]);
  expect([old, recent, "attachments/mine.png"].map((path) => brain.exists(path))).toEqual([false, true, true]);
});

test("the read tool shows a saved image or text, and says why it shows nothing else", slow, async () => {
  const brain = createBrain();
  fs.symlinkSync("../bf.yaml", brain.path(save(brain, "a").path, "../link.txt"));
  const refs = [
    save(brain, "misnamed.txt", PNG).path,
    save(brain, "list.csv", Buffer.from("caf\xe9;2\r\n", "latin1")).path,
    save(brain, "voice.ogg", "OggS\0\x02").path,
    save(brain, "huge.png", Buffer.concat([PNG, Buffer.alloc(4 << 20)])).path,
    "attachments/link.txt",
    "attachments/../bf.yaml",
  ];
  const call = (ref, id) => ({
    jsonrpc: "2.0",
    id,
    method: "tools/call",
    params: { name: "read", arguments: { ref } },
  });
  const stdin = refs.map((ref, id) => `${JSON.stringify(call(ref, id))}\n`).join("");
  const replies = jsonLines((await brain.bf(["mcp", "--read-only"], { stdin })).stdout).sort((a, b) => a.id - b.id);
  const [image, text, ...refusals] = replies.map(({ result }) => result);

  expect(image.content).toEqual([{ type: "image", mimeType: "image/png", data: PNG.toString("base64") }]);
  expect(text.structuredContent.text).toBe("café;2\n");
  expect(refusals.map(({ isError, content }) => isError && content[0].text)).toEqual(
    [/neither text nor/, /3.75 MiB/, /not a Markdown note/, /outside|not a Markdown/].map((words) =>
      expect.stringMatching(words),
    ),
  );
});
