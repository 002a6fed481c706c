import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { whyImageRefused } from "../../src/system/images.ts";
import { createBrain } from "../support/brain.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude } from "../support/claude.js";
import { conversing, createControlled } from "../support/control.js";
import { attach, LOCKED_PDF, lend, pdfOf } from "../support/media.js";
import { install } from "../support/one-assistant.js";
import { noisyPng, PNG, pngOfSize } from "../support/pictures.js";
import { createTelegramChat } from "../support/telegram.js";
import { requireComponent } from "./components.mjs";
import { claudeDriver } from "./support/claude.js";
import { codexDriver } from "./support/codex.js";
import { shown } from "./support/driver-contract.js";
import { connectLive, heldCommand, liveAssistant } from "./support/live-brain.js";
import { piDriver } from "./support/pi.js";

const BILL = pdfOf(["Total 42 euros", "Due in May"]);
const LEASE = pdfOf(["Rent is 900"]);
const LONG = pdfOf(Array.from({ length: 51 }, (_, index) => `Clause ${index + 1} ${"and so on ".repeat(90)}`));

/** The type of each image and PDF in a request, in either provider's form. */
const filesIn = (request) =>
  [...shown(request).matchAll(/"(?:media_type":"|data:)(\w+\/\w+)/g)].map(([, type]) => type);

const imagesIn = (request) =>
  shown(request)
    .match(/(?:iVBORw0KGgo|\/9j\/)[\w+/]+/g)
    .map((data) => Buffer.from(data, "base64"));

/** What the last prompt of a request says of each file, by its name. */
function listedIn(text) {
  const list = JSON.parse(/left out:\n(.*)/.exec(text)[1]);
  return Object.fromEntries(list.map(({ path, ...said }) => [path.replace(/^.*?-/, ""), said]));
}

async function doctorOn(brain, check) {
  const { status, message } = (await brain.bf(["doctor"])).json.checks.find(({ name }) => name === check);
  return `${status}: ${message}`;
}

test("a spoken Telegram note is answered through opusdec and pocketsphinx, and doctor tries the command", async () => {
  const transcribe = { command: ["sh", "hear.sh", "{{file}}"] };
  const { brain, telegram, harness } = await createTelegramChat({ transcribe });
  lend(brain, "opusdec", "pocketsphinx_continuous");
  brain.write(
    "hear.sh",
    `opusdec --quiet --rate 16000 "$1" "$BF_STATE_DIR/note.wav"
    pocketsphinx_continuous -infile "$BF_STATE_DIR/note.wav" -logfn /dev/null`,
  );
  const [wav, ogg] = ["said.wav", "said.ogg"].map((name) => join(brain.scratch, name));
  execFileSync(requireComponent("espeak-ng"), ["-v", "en-us", "-s", "130", "-w", wav, "hello world"]);
  execFileSync("opusenc", ["--quiet", "--bitrate", "32", wav, ogg]);
  telegram.files.note = fs.readFileSync(ogg);
  await brain.watch();
  telegram.say(undefined, { voice: { file_id: "note", mime_type: "audio/ogg" } });
  expect((await harness.started()).input).toBe("hello world");
  expect(await doctorOn(brain, "voice notes")).toMatch(/^ok: .*heard "hello world" in a sample/);
});

test("bf init converts for whisper.cpp, which prints nothing for Opus, and doctor shows when that is missing", async () => {
  const brain = createBrain(null);
  const whisper = `while [ "$1" != --file ]; do [ "$1" = --model ] && model=$2; shift; done
    [ -f "$model" ] || exit 3
    [ "$(head -c 4 "$2")" = RIFF ] && printf '\\n Hello world. [BLANK_AUDIO]'; exit 0`;
  install(brain, "whisper-cli", whisper);
  brain.write("../home/.cache/whisper.cpp/ggml-base.bin", "weights");
  await brain.json(["init", "../bare"]);
  expect(brain.read("../bare/bf.yaml")).toMatch(/voice notes, install ffmpeg or opus-tools.*\n.*\n# transcribe:/);

  lend(brain, "opusdec", "rm", "sed", "cp");
  await brain.json(["init"]);
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });
  expect(await doctorOn(brain, "voice notes")).toMatch(/^ok: .*heard "Hello world\." in a sample/);
  brain.write("transcribe.sh", brain.read("transcribe.sh").replace('--file "$wav"', '--file "$1"'));
  expect(await doctorOn(brain, "voice notes")).toMatch(/^failed: .*heard no words/);
});

test("read gives a PDF's text by pages, and says why it cannot", async () => {
  const brain = createBrain({}, { "papers/bill.pdf": BILL });
  const read = async (ref) => {
    const { json, stderr } = await brain.bf(["read", ref, "--json"]);
    return json?.text ?? stderr + JSON.stringify(json);
  };
  expect(await read("papers/bill.pdf")).toContain("pdftotext is not installed");
  expect(await doctorOn(brain, "PDFs")).toMatch(/^skipped: .*install poppler/);
  lend(brain, "pdftotext");
  expect(await doctorOn(brain, "PDFs")).toMatch(/^ok/);
  const saved = (content) => attach(brain, "file", "text/plain", content).path;
  const refs = ["papers/bill.pdf", `${saved(BILL)}#page=2`, "papers/bill.pdf#page=3", saved(LOCKED_PDF)];
  expect(await Promise.all(refs.map(read))).toEqual([
    "[Page 1 of 2]\nTotal 42 euros\n\n[Page 2 of 2]\nDue in May\n",
    "[Page 2 of 2]\nDue in May\n",
    expect.stringContaining("has 2 pages"),
    expect.stringContaining("needs a password"),
  ]);
});

test("a file is judged by its content, what is left out is said, and what a guard withheld is never sent", async () => {
  const { brain, provider, watch } = createChatProgram({
    "main.ts": mainSource(
      'export const main = agent("main", { harness: "claude", live: true, prompt: "Answer." });',
      "export const handle = () => main;",
    ),
    "hooks/guard.ts": 'export const onInput = (t, text) => text.replace("4711", "[pin]");',
  });
  const claude = installClaude(brain);
  const { ask } = conversing(provider);
  lend(brain, "pdftotext");
  await watch();
  async function send(text, files, more) {
    await ask(text, { attachments: files.map((file) => attach(brain, ...file)), ...more });
    const { text: content } = claude.events("message").at(-1);
    const blocks = typeof content === "string" ? [{ text: content }] : content;
    return { types: blocks.flatMap(({ source }) => source?.media_type ?? []), text: blocks.at(-1).text };
  }

  const mixed = await send("Look", [
    ["misnamed.txt", "text/plain", PNG],
    ["cut.png", "image/png", PNG.subarray(0, 18)],
    ["phone.heic", "image/heic", "\0\0\0\x18ftypheic"],
    ["bill.jpg", "image/jpeg", BILL],
    ["locked.pdf", "application/pdf", LOCKED_PDF],
    ["broken.pdf", "application/pdf", "%PDF-1.4\nnothing"],
    ["scan.pdf", "application/pdf", pdfOf(Array(51).fill(""))],
    ["long.pdf", "application/pdf", LONG],
    ["list.csv", "text/csv", "a,b"],
  ]);
  const leftOut = (words) => ({ left_out: expect.stringContaining(words) });
  expect(mixed.types).toEqual(["image/png", "application/pdf"]);
  expect(listedIn(mixed.text)).toEqual({
    "misnamed.txt": { attached: "as file 1 of this message" },
    "cut.png": leftOut("damaged"),
    "phone.heic": leftOut("no PNG"),
    "bill.jpg": { attached: "as file 2 of this message" },
    "locked.pdf": leftOut("password"),
    "broken.pdf": leftOut("damaged"),
    "scan.pdf": leftOut("no text"),
    "long.pdf": { text: expect.stringMatching(/^\[Page 1 of 51]\nClause 1/), more: expect.stringContaining("offset") },
  });

  const many = await send(
    "All",
    Array.from({ length: 21 }, (_, index) => [`${index}.png`, "image/png", PNG]),
  );
  expect([many.types.length, listedIn(many.text)["20.png"]]).toEqual([20, leftOut("more than one turn")]);

  const card = ["card.png", "image/png", PNG];
  expect((await send("My pin is 4711", [card], { id: "pin" })).types).toEqual([]);
  expect((await send("That one", [[...card, { quoted: true }]], { reply_to: "pin" })).types).toEqual([]);
  expect((await send("That one", [[...card, { quoted: true }]], { reply_to: "m1" })).types).toEqual(["image/png"]);
});

const drivers = { claude: claudeDriver, codex: codexDriver, pi: piDriver("pi"), "old pi": piDriver("old-pi") };

async function chatOn(driver, live) {
  const chat = createControlled({ assistant: liveAssistant(driver, { live }) });
  chat.brain.write("prompts/helper.md", "Answer the owner.");
  lend(chat.brain, "pdftotext");
  const connected = await connectLive(driver, chat);
  const photo = attach(chat.brain, "a, b.bin", "image/jpeg", PNG);
  const bill = attach(chat.brain, "bill.pdf", "application/pdf", BILL);
  return { ...connected, photo, bill, handedOver: connected.watchHandovers(), watch: await chat.brain.watch() };
}

function expectPhotosAndBill(driver, request, photos) {
  const isNative = driver.harness === "claude";
  expect(filesIn(request).filter((type) => type.startsWith("image/"))).toHaveLength(photos);
  expect(shown(request)).toContain(PNG.toString("base64").slice(0, 30));
  expect(shown(request).includes(BILL.toString("base64"))).toBe(isNative);
  expect(shown(request).includes("Total 42 euros")).toBe(!isNative);
}

test.each(Object.keys(drivers))(
  "on %s, a live turn's model gets an image and a PDF, and those of a follow-up",
  async (name) => {
    const driver = drivers[name];
    const chat = await chatOn(driver, true);
    const { brain, provider, model, will, reply, photo, bill, watch } = chat;
    const work = heldCommand(brain);
    will(driver.turn.shell(work.command), reply("Seen."));
    provider.say("What is due?", { attachments: [photo, bill] });
    await work.started();
    provider.say("And this.", { attachments: [photo, attach(brain, "lease.pdf", "application/pdf", LEASE)] });
    await chat.handedOver(2);
    work.release();
    await watch.event({ event: "job", state: "done" }, 2);
    expectPhotosAndBill(driver, model.requests[0], 1);
    expectPhotosAndBill(driver, model.requests[1], 2);
    expect(model.requests.map((request) => shown(request).includes("Rent is 900"))).toEqual([false, true]);
  },
);

test("on claude, a large image is shrunk in mid-turn too, and a scan waits for a turn of its own", async () => {
  const chat = await chatOn(claudeDriver, true);
  const { brain, provider, model, will, reply, replyTo } = chat;
  const [work, scan] = [heldCommand(brain), pdfOf([""])];
  will(claudeDriver.turn.shell(work.command), reply("Done."), reply("Seen."));
  provider.say("Work.");
  await work.started();
  provider.say("A photo.", { attachments: [attach(brain, "large.png", "image/png", noisyPng(5 << 20))] });
  const sent = provider.say("A scan.", { attachments: [attach(brain, "scan.pdf", "application/pdf", scan)] });
  await chat.handedOver(2);
  work.release();
  expect(await replyTo(sent)).toBe("Seen.");
  expect(imagesIn(model.requests[1]).map((image) => whyImageRefused(image))).toEqual([undefined]);
  expect(model.requests.map((request) => shown(request).includes(scan.toString("base64")))).toEqual([
    false,
    false,
    true,
  ]);
});

test.each(["claude", "codex", "pi"])(
  "on %s, a one-shot turn's model gets them, and no image too large",
  async (name) => {
    const driver = drivers[name];
    const { brain, model, will, reply, ask, photo, bill } = await chatOn(driver, false);
    const large = [noisyPng(5 << 20), pngOfSize(8100, 40)].map((png) => attach(brain, "large.png", "image/png", png));
    will(reply("Seen."));
    expect(await ask("What is due?", { attachments: [photo, bill, ...large] })).toBe("Seen.");
    const [request] = model.requests;
    expectPhotosAndBill(driver, request, name === "pi" ? 1 : 3);
    expect(shown(request).includes("over the limit of 8,000 pixels")).toBe(name === "pi");
    // OpenAI takes larger images than Anthropic does.
    if (name === "codex") return;
    const images = imagesIn(request);
    expect(images.map((image) => whyImageRefused(image))).toEqual(images.map(() => undefined));
  },
);

test("a file that the API refuses costs neither the answer nor the conversation", async () => {
  const { model, will, reply, ask, exchange, photo, bill } = await chatOn(claudeDriver, true);
  await exchange("Hello.");
  const refusal = claudeDriver.turn.error(
    400,
    "messages.0.content.0.image.source.base64.data: Could not process image",
  );
  // Claude Code tries each turn several times.
  will(...Array(20).fill((request) => (filesIn(request).length > 0 ? refusal : reply("I could not see it."))));
  expect(await ask("What is due?", { attachments: [photo, bill] })).toBe("I could not see it.");
  expect(shown(model.requests.at(-1))).toMatch(/Hello\..*the model's API refused.*Total 42 euros/);
  expect(await ask("Never mind.")).toBe("I could not see it.");
});
