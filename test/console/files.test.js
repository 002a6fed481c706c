import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveAttachment, tooLarge } from "../../src/channels/attachments.ts";
import { shownFiles } from "../../src/console/files/shown.ts";
import { fileRoutes } from "../../src/console/routes/files.ts";
import { Router } from "../../src/console/routes/router.ts";
import { rememberMessage } from "../../src/queue/history.ts";
import { attachUploads, pruneUploads, saveUpload } from "../../src/runtime/intake/uploads.ts";
import { mediaTypeOf } from "../../src/system/media.ts";
import { scratchFolder } from "../support/brain.js";
import { PNG } from "../support/pictures.js";
import { createQueue } from "../support/store.js";

const DAY = 86_400_000;

function createFiles() {
  const { store, folder } = createQueue();
  const brain = { root: scratchFolder(), stateDir: folder };
  const router = new Router();
  fileRoutes(router, { brain, store });
  router.app.onError((error, context) => context.text(error.message, 400));
  const message = { id: "m", sender: "s", conversation: "c", time: "", text: "" };
  return {
    brain,
    get: (path, headers, method) => router.app.request(path, { headers, method }),
    receive: (attachments) => store.commit((tx) => rememberMessage(tx, "phone", { ...message, attachments })),
  };
}

test("only what lies in the folder of attachments is served, and the thread says why not", async () => {
  const { brain, get, receive } = createFiles();
  const saved = saveAttachment(brain.root, { name: "a.txt" }, Buffer.from("kept"));
  const decoy = join(brain.root, "decoy.txt");
  fs.writeFileSync(decoy, "decoy");
  fs.symlinkSync(decoy, join(brain.root, "attachments/link"));
  fs.symlinkSync(brain.root, join(brain.root, "attachments/up"));
  const refused = {
    "decoy.txt": "outside",
    [decoy]: "outside",
    "attachments/../decoy.txt": "outside",
    attachments: "outside",
    "attachments/link": "plain file",
    "attachments/up/decoy.txt": "plain file",
    "attachments/pruned": "no longer kept",
  };
  const named = Object.keys(refused).map((path) => ({ path, name: "a", type: "" }));
  const attachments = [saved, ...named, tooLarge({ name: "film.mov" })];
  const seq = receive(attachments);

  const [first, ...others] = await shownFiles(brain, seq, { attachments });
  expect(first).toEqual({ name: "a.txt", path: `files/${seq}/0`, size: 4, type: null });
  expect(await (await get(first.path)).text()).toBe("kept");
  const faults = [...Object.values(refused), "over the limit of 20 MiB"];
  expect(others.map(({ fault }) => fault)).toEqual(faults.map((words) => expect.stringContaining(words)));
  const places = [...faults.map((_, place) => place + 1), 99, -1, "length", "..%2Fdecoy.txt"];
  for (const place of places) expect((await get(`/files/${seq}/${place}`)).status, String(place)).toBe(404);
  expect(await (await get("/uploads/..%2Fqueue.db")).text()).toBe("there is no such upload");
});

test("a file goes under its own name, and a player may ask for a part of it", async () => {
  const { brain, get, receive } = createFiles();
  const name = 'Ré"su;mé\u202e 東.png';
  const seq = receive([saveAttachment(brain.root, { name }, PNG)]);
  const [, encoded] = (await get(`/files/${seq}/0`)).headers
    .get("content-disposition")
    .split("inline; filename*=UTF-8''");
  expect(decodeURIComponent(encoded)).toBe('Ré"su;mé_ 東.png');
  const head = await get(`/files/${seq}/0`, {}, "HEAD");
  expect([head.status, head.headers.get("content-type")]).toEqual([200, "image/png"]);
  const parts = {
    "1-3": [206, PNG.subarray(1, 4)],
    "8-": [206, PNG.subarray(8)],
    "9999-": [200, PNG],
    "-5": [200, PNG],
  };
  for (const [range, expected] of Object.entries(parts)) {
    const reply = await get(`/files/${seq}/0`, { range: `bytes=${range}` });
    expect([reply.status, Buffer.from(await reply.arrayBuffer())], range).toEqual(expected);
  }
});

test("a recording is known by its first bytes, and markup never is", () => {
  const page = (codec) => `OggS${"\0".repeat(22)}\x01\x13${codec}`;
  const types = [
    [page("OpusHead"), "audio/ogg"],
    [page("\x01vorbis"), "audio/ogg"],
    [page("\x80theora"), undefined],
    ["ID3\x04\0", "audio/mpeg"],
    ["\xff\xfb\x90\0", "audio/mpeg"],
    ["RIFF\x24\0\0\0WAVEfmt ", "audio/wav"],
    ["fLaC\0", "audio/flac"],
    ["\0\0\0\x1cftypM4A ", "audio/mp4"],
    ["\xff\xfeT\0e\0x\0t\0", undefined],
    ["ID3 tags, a note", undefined],
    ["<svg/>", undefined],
  ];
  expect(types.map(([start]) => [start, mediaTypeOf(Buffer.from(start, "latin1"))])).toEqual(types);
});

test("the file of a draft is pruned after 30 days, and sending then says so", async () => {
  const { brain } = createFiles();
  const upload = { id: await saveUpload(brain.stateDir, PNG), name: "cat.txt", type: "text/plain" };
  pruneUploads(brain.stateDir, Date.now() + 29 * DAY);
  expect(await attachUploads(brain, [upload])).toMatchObject([{ name: "cat.txt", type: "image/png" }]);
  pruneUploads(brain.stateDir, Date.now() + 31 * DAY);
  await expect(attachUploads(brain, [upload])).rejects.toThrow("cat.txt is no longer there");
});
