import fc from "fast-check";
import { Lexer } from "marked";
import { expect, test } from "vitest";
import { splitMarkdown } from "../../src/channels/markdown/split.ts";

const length = (text) => text.length;
const FAMILY = "👨‍👩‍👧‍👦";
const count = (text, piece) => text.split(piece).length - 1;
const blocksIn = (parts, type) => parts.flatMap((part) => Lexer.lex(part).filter((block) => block.type === type));

const word = fc.constantFrom("α", "βγ.", "δ_ε", "**ζ**", "`η`", FAMILY, FAMILY.repeat(12), "θ".repeat(150));
const line = fc.array(word, { minLength: 1 }).map((words) => words.join(" "));
const lines = (frame) => fc.array(line, { minLength: 1, maxLength: 5 }).map((some) => some.map(frame).join("\n"));
const code = lines((text) => text).map((text) => `\`\`\`js\n${text}\n\`\`\``);
const block = fc.oneof(
  line,
  code,
  code.map((text) => `1. step\n${text.replace(/^/gm, "   ")}`),
  lines((text) => `- ${text}`),
  lines((text) => `> ${text}`),
  lines((text) => `| ${text} | x |`).map((rows) => `| a | b |\n|---|---|\n${rows}`),
);

test("parts fit, keep all the text in order, and leave no fence open and no emoji broken", () => {
  const content = (text) => text.replace(/[ -~\n]/g, "");
  const measures = fc.constantFrom(length, Buffer.byteLength);
  const property = fc.property(fc.array(block), fc.integer({ min: 80, max: 600 }), measures, (some, limit, measure) => {
    const markdown = some.join("\n\n");
    const parts = splitMarkdown(markdown, limit, measure);
    expect(parts.filter((part) => measure(part) > limit || count(part, "```") % 2)).toEqual([]);
    expect(content(parts.join(""))).toBe(content(markdown));
    expect(count(parts.join("\n"), FAMILY)).toBe(count(markdown, FAMILY));
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});

test("a long code block or table goes on under its own fence or header", () => {
  const rows = Array.from({ length: 40 }, (_, index) => `| row ${index} | value |`);
  const fenced = splitMarkdown(`~~~py\n${rows.join("\n")}\n~~~`, 200, length);
  expect(blocksIn(fenced, "code").map(({ lang }) => lang)).toEqual(fenced.map(() => "py"));
  expect(blocksIn(fenced, "code").flatMap(({ text }) => text.split("\n"))).toEqual(rows);

  const tabled = splitMarkdown(`| a | b |\n|---|---|\n${rows.join("\n")}`, 200, length);
  expect(blocksIn(tabled, "table").flatMap((table) => table.rows)).toHaveLength(40);
});

test("a cut falls between paragraphs, else between sentences", () => {
  expect(splitMarkdown("One two.\r\n\r\nThree four. Five six seven.", 20, length)).toEqual([
    "One two.",
    "Three four.",
    "Five six seven.",
  ]);
  expect(splitMarkdown("One **two. Three** four", 20, length)).toEqual(["One **two. Three**", "four"]);
  expect(splitMarkdown(" \n", 20, length)).toEqual([]);
});

test.each([
  ["endless nesting", `${">".repeat(9000)} deep`],
  ["a heap of accents", `e${"\u0301".repeat(900)}`],
  ["a repeated link definition", "[a]: http://one\n[a]: http://two\n".repeat(20)],
])("%s loses nothing", (_, markdown) => {
  const parts = splitMarkdown(markdown, 100, length);
  expect(Math.max(...parts.map(length))).toBeLessThanOrEqual(100);
  expect(parts.join("").replace(/\s/g, "")).toBe(markdown.replace(/\s/g, ""));
});
