import { expect, test } from "vitest";
import { parseSensorOutput } from "../../src/records/sensor-output.ts";

const parse = (output) => parseSensorOutput(Buffer.from(output));
const records = [
  { id: "a", title: "Café ☕", time: "2026-09-01T08:00:00+02:00" },
  { id: "b", title: "Two", attributes: { count: 2 } },
];
const [a, b] = records.map((record) => JSON.stringify(record));

test.each([
  ["an array", `[${a},${b}]`],
  ["an indented array with a BOM", `\uFEFF\n${JSON.stringify(records, null, 2)}\n`],
  ["JSON Lines", `${a}\n${b}`],
  ["JSON Lines with a BOM, CRLF and blank lines", `\uFEFF${a}\r\n\r\n${b}\r\n`],
  ["null for absent members", `${a}\n{"id":"b","title":"Two","time":"","url":null,"attributes":{"count":2}}`],
])("a sensor may print %s", async (_form, output) => {
  expect(await parse(output)).toEqual(records);
});

test.each(["", "\n", "[]"])("%j holds no records", async (output) => {
  expect(await parse(output)).toEqual([]);
});

test.each([
  [`${a}\n\nsecret`, /^line 3 of its output is not valid JSON; print one array/],
  [`${a}\n{"id":"secret",}`, /^line 2 of its output is not valid JSON, since it has a comma before/],
  [`{"id":"secret, ]","attributes":{"a":NaN}}`, /^line 1 .* NaN or Infinity; print null/],
  [`{"id":"secret: NaN" 1}`, /^line 1 of its output is not valid JSON; print one array/],
  [`{'id': 'secret'}`, /single quotes/],
  [`\x1b[1;39m${a}`, /colour codes/],
  [`\`\`\`json\n[${a}]\n\`\`\``, /Markdown fence/],
  [`[${a},\n{"secret" 1}]`, /^its output is not valid JSON \(line 2, column 11\)/],
  [`[${a},\n{"secret":NaN},\n${b}]`, /^its output is not valid JSON \(line 2, column 11\)/],
  [`[${a},\n]`, /^its output is not valid JSON \(line 2, column 1\)/],
  [`[${a},"secret"]`, /^record 2 .* must be of type object/],
  [`[${a},${a}]`, /^record 2 .* repeats an earlier id/],
  ['{"id":7,"title":"secret"}', /id must be of type string/],
  ['{"id":"","title":"secret"}', /id is empty/],
  ['{"id":"secret\\n","title":""}', /id contains a control character/],
  ['{"id":"secret\\ud800","title":""}', /id contains half of a surrogate pair/],
  ['{"id":"a","title":"","time":"secret"}', /time is not an ISO 8601 time/],
  ['{"id":"a","title":"","secret":1}', /has a member other than id, title, .*; move it into attributes/],
  [[0x5b, 0xe9, 0x5d], /not valid UTF-8/],
])("bad output is named by its place and never quoted: %j", async (output, cause) => {
  const { message } = await parse(output).catch((error) => error);

  expect(message).toMatch(cause);
  expect(message).not.toContain("secret");
});

test("a record past a limit is refused", async () => {
  const withAttribute = (json) => `{"id":"a","title":"","attributes":{"x":${json}}}`;

  await expect(parse(withAttribute(`"${"x".repeat(2 ** 24)}"`))).rejects.toThrow(/limit of 16 MiB/);
  await expect(parse(withAttribute("[".repeat(65) + "]".repeat(65)))).rejects.toThrow(/nested more than 64/);
});
