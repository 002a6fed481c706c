import { expect, test } from "vitest";
import { blocksOf } from "../../src/console/page/markdown/html.ts";

const readable = (blocks) => blocks.join("").replaceAll("&#38;", "&amp;").replaceAll("&#60;", "&lt;");
const message = (text) => readable(blocksOf(text, 3));
const note = (text, more) => readable(blocksOf({ ref: "Here.md", text, links: [], embeds: [], kept: {}, ...more }, 3));
const addressesIn = (html) => [...html.matchAll(/ href="([^"]*)"/g)].map(([, href]) => decodeURIComponent(href));

test.each([
  "<script>alert(1)</script>",
  '<img src="https://example.org/a.png" onerror="alert(1)">',
  '<button class="main" id="allow">Allow</button>',
  "<style>\nbody { display: none }\n</style>",
  "&lt;b&gt; <!-- hidden --> <b>",
  '```"><b class="toast">\n<b>\n```',
  '> [!"><b>] <b>\n> <b>',
  '# "><b>',
  '[[a"><b>|<b>]] ![<b>](a"><b>.png) [^<b>]\n\n[^<b>]: <b>',
  "| <b> |\n|-|\n| `<b>` ==<b>== $<b>$ |",
])("markup stays text: %j", (text) => {
  for (const html of [message(text), note(text)]) {
    expect(html).toContain("&lt;");
    expect(html).not.toMatch(/<(script|img|button|style|b|!--)\b|class="(?!md-)| id="/);
  }
});

test.each([
  ["[a](https://example.org/?a=1&amp;b=2)", ["https://example.org/?a=1&amp;b=2"]],
  ["<ann@example.org>", ["mailto:ann@example.org"]],
  ["![a](https://example.org/a.png)", ["https://example.org/a.png"]],
  ["[![a](https://example.org/a.png)](https://example.org)", ["https://example.org"]],
  ["[[1]](https://example.org/?a[]=1)", ["https://example.org/?a[]=1"]],
  ["[[Ann]]([[Bob]])", ["#notes?ref=[[Ann]]", "#notes?ref=[[Bob]]"]],
  ["[the run](#activity?id=7)", ["#activity?id=7"]],
  ["[[People/Ann#Work|Ann]]", ["#notes?ref=[[People/Ann#Work]]"]],
  ["[it](notes/Old%20boiler.md)", ["#notes?ref=[[notes/Old+boiler.md]]"]],
  ["[a](javascript:alert(1)) [b](data:text/html,a.md) [c](//example.org/a.md) [d](/api/queue) [e](#x)", []],
  ["if [[ -f a ]] or [[1, 2], [3]] or `[[Code]]`", []],
])("a message's links: %s", (text, addresses) => {
  expect(addressesIn(message(text))).toEqual(addresses);
  expect(message(text)).not.toContain("<img");
});

test.each([
  ["**提醒：**周五<br>R&amp;D\nnext", "<strong>提醒：</strong>周五<br>R&amp;D<br>next"],
  ["&amp;lt; 2*3*4 __init__.py", "&amp;lt; 2*3*4 __init__.py"],
  ["a==b or c==d, #fff, 100%% x ^y", "a==b or c==d, #fff, 100%% x ^y"],
  ["[^none] stays", "[^none] stays"],
])("a message reads as meant: %j", (text, html) => {
  expect(message(text)).toBe(`<p>${html}</p>`);
});

test("headings look as written, and skip no level", () => {
  const headings = [...message("### a\n# b\n#### c\n##### d\n## e").matchAll(/<(h\d) class="md-(h\d)"/g)];
  expect(headings.map(([, level, look]) => `${level} ${look}`)).toEqual(["h3 h3", "h3 h1", "h4 h4", "h5 h5", "h4 h2"]);
});

test.each([
  ["==a **b**== c", '<mark class="md-highlight">a <strong>b</strong></mark> c'],
  ["Home\n====\n", 'data-heading="Home"'],
  ["see #home/heat.", ">#home/heat</a>."],
  ["#1984 a#b C# https://example.org/#top", "<p>#1984 a#b C# <a"],
  ["Bleed it. ^How-1", 'Bleed it. <span data-block="how-1"></span>'],
  ["2^10\n", "<p>2^10</p>"],
  ["$a_1 * b_1 * c$ for $5 or $6", "<code>$a_1 * b_1 * c$</code> for $5 or $6"],
  ["- [x] a", '<li class="md-task md-done"><span class="md-box md-checked" role="img" aria-label="Done:"></span>a'],
  ["- [ ] a", 'aria-label="To do:"></span>a'],
  ["- [?] a", 'aria-label="Done:"></span>a'],
  ["> [!WARNING]\n> Hot", 'md-warning"><div class="md-callout-title">Warning</div><p>Hot</p>'],
  ["> [!faq]- *Why*\n> So", 'md-warning"><summary class="md-callout-title"><em>Why</em></summary><p>So</p></details>'],
  [
    "> [!mine]+ A\n> > [!bug] B",
    'md-note" open=""><summary class="md-callout-title">A</summary><div class="md-callout md-bad">',
  ],
  ["| a |\n|-|\n| [[Gone\\|shown]] |", 'class="md-unresolved" title="There is no such note or file">shown</a>'],
])("a note reads as in Obsidian: %j", (text, html) => {
  expect(note(text)).toContain(html);
});

test("footnotes are numbered as they are used, and none is lost", () => {
  const html = note("One[^b] two^[Inline] again[^B]\n[^a]: Unused\n[^b]: First\n  line two");
  expect(html.replace(/<br>|<\/li>/g, "|").replace(/<[^>]*>|↩\ufe0e/g, "")).toBe(
    "One[1] two[2] again[1]First|line two |Inline |Unused |",
  );
});

test("a note's links and embeds lead where they were resolved", () => {
  const ann = { ref: "People/Ann.md", text: "# Work\nNurse", links: [], embeds: [] };
  const html = note("[[Ann#Work]] [up](#Top) ![[a.png|A plan|300]]\n\n# Top\n![[Ann]]", {
    links: [
      ["Ann", ann.ref],
      ["", "Here.md"],
      ["a.png", "Files/a.png"],
    ],
    embeds: [["Ann", ann]],
  });
  expect(addressesIn(html)).toEqual([
    "#notes?ref=People/Ann.md&amp;at=Work",
    "#notes?ref=Here.md&amp;at=Top",
    "#notes?ref=People/Ann.md",
  ]);
  expect(html).toContain('<img data-file="Files/a.png" alt="A plan" width="300">');
  expect(html).toMatch(/<div class="md-embed">.*<h4 .*Nurse/);
});

test("a long or deeply nested text is shown whole", () => {
  const items = message(`${`- **item** ${"word ".repeat(40)}\n  - under\n`.repeat(200)}\n# End`);
  expect(items.match(/<\/strong>[^<]*<ul>\s*<li>under/g)).toHaveLength(200);
  expect(items).toContain('data-heading="End"');
  expect(message(`${"- ".repeat(3000)}deep\n\n**after**`)).toMatch(/deep.*<strong>after/s);
});

test.each([
  ["one address, many times", `[a]: https://example.org/${"x".repeat(2000)}\n\n${"[a] ".repeat(100)}`],
  ["a wide table of short rows", `${"|a".repeat(200)}\n${"|-".repeat(200)}\n${"x\n".repeat(100)}`],
])("a short text cannot make a huge page: %s", (_, text) => {
  expect(message(text).length).toBeLessThan(3 * text.length);
});
