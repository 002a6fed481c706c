import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutComments } from "../../src/console/notes/comments.ts";
import { findHits } from "../../src/console/notes/lists.ts";
import { matchesIn } from "../../src/console/notes/matches.ts";
import { open } from "../../src/console/notes/open.ts";
import { propertiesOf } from "../../src/console/notes/properties.ts";
import { store } from "../search/support.js";
import { createBrain } from "../support/brain.js";
import { consoleAt, startConsole } from "../support/console.js";
import { failingSpawn } from "../support/faults.js";
import { pdfOf } from "../support/media.js";
import { slow } from "../support/tags.js";

const readerOf = ({ root }) => ({ root, now: Date.now() });
const openIn = (brain, ref, more) => open(readerOf(brain), { ref, from: "", query: "", ...more });

test("a link leads where Obsidian's would, and never out of a vault", slow, async () => {
  const expected = {
    "[[boiler]]": "Boiler.md",
    "[[./Boiler]]": "Home/Boiler.md",
    "[[Home/Boiler#History|it]]": "Home/Boiler.md",
    "[[Ann]]": "Home/Family/Close/Ann.md",
    "[[People/Ann]]": "People/Ann.md",
    "[[Bob]]": "Work/Bob.md",
    "[[/Bob]]": undefined,
    "[[ob]]": undefined,
    "[[Annie]]": "People/Ann.md",
    "[[Café v1.2]]": "Cafe\u0301 v1.2.md",
    "[a](../People/Ann.md)": "People/Ann.md",
    "[a](Caf%C3%A9%20v1.2.md#Menu)": "Cafe\u0301 v1.2.md",
    "[a](<100% rye.md>)": "100% rye.md",
    "[a][def]\n\n[def]: Work/Bob.md": "Work/Bob.md",
    "![[plan.png|200]]": "attachments/plan.png",
    "[[#Here]]": "Home/From.md",
    "[[Letter]]": "VAULT/Old/Letter.md",
    "[a](../../secret.md)": undefined,
    "[[leak]]": undefined,
    "[[.trash/Gone]]": undefined,
    "`[[Boiler]]` %%[[Boiler]]%%": undefined,
  };
  const paths = [...Object.values(expected), "Archive/Old/Bob.md", ".trash/Gone.md", "../secret.md"];
  const brain = createBrain({ notes: { read: ["../vault"] } });
  for (const path of paths.filter(Boolean)) brain.write(path.replace("VAULT", "../vault"), "Text");
  brain.write("People/Ann.md", "---\naliases: [Annie]\n---\n");
  symlinkSync(brain.path("../secret.md"), brain.path("leak.md"));

  for (const [link, ref] of Object.entries(expected)) {
    brain.write("Home/From.md", link);
    const { links } = await openIn(brain, "Home/From.md");
    expect(links[0]?.[1], link).toBe(ref?.replace("VAULT", join(brain.scratch, "vault")));
  }
  brain.write("Bob's car.md", "---\nsame: '[[Bob''s car]]'\n---\n");
  expect((await openIn(brain, "Bob's car.md")).links).toEqual([["Bob's car", "Bob's car.md"]]);
  expect(await openIn(brain, "[[bob#Work]]")).toMatchObject({ ref: "Work/Bob.md", section: "Work" });
  expect(await openIn(brain, "[[Nobody#Work]]")).toEqual({ kind: "missing", ref: "Nobody" });
  expect(await openIn(brain, "Work/Nobody.md")).toEqual({ kind: "missing", ref: "Work/Nobody.md" });
  expect(await openIn(brain, "mail:gone")).toEqual({ kind: "missing", ref: "mail:gone" });
  await expect(openIn(brain, "leak.md")).rejects.toThrow("leads outside the brain");
  await expect(openIn(brain, "../secret.md")).rejects.toThrow("leads outside the brain");
});

test("an embed holds a note, a section or a block, and a circle ends", slow, async () => {
  const brain = createBrain(
    {},
    {
      "A.md": "![[B]] ![[B#Two]] ![[B#^tip]] ![[B#None]] ![[A]] ![[C#^all]]",
      "C.md": "Buy:\n\n- salt\n- oil\n\n^all\n",
      "B.md": "---\nsize: 2\n---\n![[A]]%%no%%\n## Two\nSecond\n## Three\nBleed it ^tip",
    },
  );
  expect((await openIn(brain, "A.md")).embeds).toMatchObject([
    ["B", { text: "![[A]]\n## Two\nSecond\n## Three\nBleed it ^tip", links: [["A", "A.md"]], embeds: [] }],
    ["B#Two", { text: "## Two\nSecond\n" }],
    ["B#^tip", { text: "Bleed it ^tip" }],
    ["C#^all", { text: "- salt\n- oil" }],
  ]);
});

test("a long note and a long record come whole, and a hit reads as words", slow, async () => {
  const long = `${"Nothing here.\n".repeat(5000)}The end.`;
  const marked =
    "---\ntitle: Heat\n---\n## Care\n> [!tip] **Bleed** the [[Parts/Radiator|radiators]] &amp; ==wait== ^a1";
  const brain = createBrain({}, { "Long.md": `\x1b[32m${long}`, "Heat.md": marked });
  store(brain, "mail", "one", { text: long });
  expect((await openIn(brain, "Long.md")).text).toBe(long);
  expect((await openIn(brain, "mail:one")).text).toBe(long);
  expect((await findHits(readerOf(brain), "radiator", 0)).items).toMatchObject([
    { excerpt: "Bleed the radiators & wait", matches: [["radiators"]] },
  ]);
});

test("a link to a PDF gives its text, and one to another kind of file says that it cannot be shown", slow, async () => {
  const brain = createBrain({}, { "Files/Manual.pdf": pdfOf(["Press reset"]), "Files/page.html": "<b>secret</b>" });
  const pdf = await openIn(brain, "[[Manual.pdf#page=1]]");
  expect(pdf).toMatchObject({ ref: "Files/Manual.pdf", canDownload: true, text: expect.stringContaining("reset") });
  const other = await openIn(brain, "[[page.html]]");
  expect(other).toMatchObject({ canDownload: false, fault: "only notes, images and PDFs can be shown here" });
  expect(other.text).toBeUndefined();
});

test.each([
  ["when did we buy it", "We Bought it, buying", [["Bought", "buying"]]],
  ['"the spare key" zurich', "the door, The spare-keys, Zürich", [["The spare keys"], ["Zürich"]]],
  ["insur*", "Insurance, uninsured", [["Insurance"]]],
  ["C++", "C and C++", [["C++"]]],
  ["锅炉", "修锅炉的锅", [["锅 炉"]]],
])("the matches of %s are what search finds", (query, text, matches) => {
  expect(matchesIn(text, query)).toEqual(matches);
});

test.each([
  ["a %%b%% c\n%%\nd\n\ne\n%%\nf", "a  c\n\nf"],
  ["`%%a%%` 5%% b", "`%%a%%` 5%% b"],
  ["```\n%%a%%\n```\n%%b%%", "```\n%%a%%\n```\n"],
  ["%%\n```\na\n```\n%%b", "b"],
])("comments are hidden, except in code: %j", (text, shown) => {
  expect(withoutComments(text)).toBe(shown);
});

test("properties stay as they were written", () => {
  const yaml = 'code: 007\ntags:\n  - a\n  - b\nby: [[Ann]]\nfor: ["[[Bob]]"]\nnone:\nsize: {w: 1}\n';
  expect(Object.fromEntries(propertiesOf(yaml).map(({ name, values }) => [name, values]))).toEqual({
    code: ["007"],
    tags: ["a", "b"],
    by: ["[[Ann]]"],
    for: ["[[Bob]]"],
    none: [],
    size: ["{w: 1}"],
  });
  expect(propertiesOf("tags: [a, {")).toBeUndefined();
});

test("only an image or a PDF within reach is served, and never as a page", slow, async () => {
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  const served = ["plan.png", "drawing.svg", "../vault/far.png"];
  const refused = ["../beside.png", ".obsidian/icon.png", "workspace/made.png", "page.html"];
  const brain = createBrain({ notes: { read: ["../vault"] } }, { ".gitignore": "/workspace/\n", "fake.png": "<html>" });
  for (const path of [...served, ...refused]) brain.write(path, png);
  brain.write("huge.png", Buffer.concat([png, Buffer.alloc(20 * 2 ** 20)]));
  symlinkSync(brain.path("../beside.png"), brain.path("out.png"));
  symlinkSync(brain.path("../beside.png"), brain.path("../vault/out.png"));
  symlinkSync(brain.path("bf.yaml"), brain.path("settings.svg"));
  const { call, token } = await startConsole(brain);
  const get = (ref) => call("GET", `/api/notes/file?${new URLSearchParams({ ref, token })}`, { headers: {} });

  for (const ref of served) {
    const { status, headers } = await get(ref);
    expect(status, ref).toBe(200);
    expect(headers["content-type"]).toBe(ref.endsWith("svg") ? "image/svg+xml" : "image/png");
    expect(headers["content-disposition"]).toMatch(/^attachment/);
    expect(headers["content-security-policy"]).toMatch(/default-src 'none'.*sandbox/);
  }
  const others = ["out.png", "../vault/out.png", "settings.svg", "fake.png", "huge.png", brain.path("../beside.png")];
  for (const ref of [...refused, ...others]) expect((await get(ref)).status, ref).toBe(400);
});

test("a search works again after its process could not be started", slow, async () => {
  const brain = createBrain({}, { "Heat.md": "Bleed the radiators.", "no-spawn": "" });
  const watch = await brain.watch(["--web", "0"], failingSpawn);
  const { get } = consoleAt((await watch.event({ event: "console" })).url);
  await expect(get("notes/search?q=radiator")).rejects.toThrow("answered 500");

  rmSync(brain.path("no-spawn"));
  expect((await get("notes/search?q=radiator")).items).toMatchObject([{ ref: "Heat.md" }]);
});
