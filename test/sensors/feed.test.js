import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { inspectConfig } from "../../src/config/load.ts";
import { urlsOf } from "../../src/sensors/feed/addresses.ts";
import { collect } from "../../src/sensors/feed/sensor.ts";
import { createBrain } from "../support/brain.js";
import { rss, startFeedServer } from "../support/feeds.js";
import { slow } from "../support/tags.js";

const item = (title) => `<guid>${title}</guid><title>${title}</title><link>${title}</link>`;
const feedOf = (...titles) => rss(titles.map(item));
const titlesOf = (records) => records.map(({ title }) => title).sort();

/** Collects in this process, from all of `pages`. */
async function openFeeds(pages, limits = {}) {
  const { origin, requests } = await startFeedServer(pages);
  const settings = { urls: Object.keys(pages).map((path) => origin + path) };
  let state;
  async function run() {
    const result = await collect({ settings, state, maxBytes: 64 * 2 ** 20, timeout: 300_000, ...limits });
    state = JSON.parse(JSON.stringify(result.state));
    return {
      ...result,
      warnings: result.warnings.map((line) => line.replace(origin, "").replace(origin.slice(7), "HOST")),
    };
  }
  return { run, requests, origin };
}

const validated = (header, condition, value, body) => (request, response) =>
  request.headers[condition] === value
    ? response.writeHead(304).end()
    : response.writeHead(200, { [header]: value }).end(body);

test("a feed that has not changed is not sent again, or else not read again", slow, async () => {
  const pages = {
    "/tag": validated("etag", "if-none-match", 'W/"1"', feedOf("a")),
    "/date": validated("last-modified", "if-modified-since", "Mon, 02 Mar 2026 08:00:00 GMT", feedOf("b")),
    "/plain": feedOf("c"),
  };
  const { run, requests } = await openFeeds(pages);
  expect(titlesOf((await run()).records)).toEqual(["a", "b", "c"]);
  expect(await run()).toMatchObject({ records: [], warnings: [] });
  expect(requests.slice(3).sort()).toEqual(["/date 304", "/plain 200", "/tag 304"]);
  pages["/tag"] = validated("etag", "if-none-match", 'W/"2"', feedOf("a", "d"));
  expect(titlesOf((await run()).records)).toEqual(["a", "d"]);
});

test("each bad feed is named with its cause in every run, and spoils no other", slow, async () => {
  const whole = feedOf("lost");
  const { run } = await openFeeds({
    "/gone": undefined,
    "/login": validated("etag", "if-none-match", '"1"', "<!doctype html><form>Sign in</form>"),
    "/empty": "",
    "/cut": whole.slice(0, whole.indexOf("</channel>")),
    "/dropped": (_, response) =>
      response.writeHead(200, { "content-length": 9999 }).write(whole, () => response.destroy()),
    "/huge": (_, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(" ".repeat(17 * 2 ** 20))),
    "/good": feedOf("kept"),
  });
  const first = await run();
  expect(titlesOf(first.records)).toEqual(["kept"]);
  expect(first.warnings).toEqual(
    [
      /^feed \/gone: HOST answered 404/,
      /^feed \/login: it is a web page, such as a login page/,
      /^feed \/empty: the reply is empty/,
      /^feed \/cut: it is cut short/,
      /^feed \/dropped: HOST gave no whole reply/,
      /^feed \/huge: HOST sent more than the limit of 16/,
    ].map((cause) => expect.stringMatching(cause)),
  );
  expect((await run()).warnings).toEqual(first.warnings);
});

test("more slow servers than are asked at once leave time for the feed behind them", slow, async () => {
  const stalled = Array.from({ length: 9 }, (_, index) => [`/${index}`, (_, response) => response.write("<rss>")]);
  const { run } = await openFeeds({ ...Object.fromEntries(stalled), "/good": feedOf("kept") }, { timeout: 2500 });
  const { records, warnings } = await run();
  expect(titlesOf(records)).toEqual(["kept"]);
  expect(warnings).toEqual(stalled.map(([path]) => `feed ${path}: HOST did not finish its reply within 1 s`));
});

test("of too many items the newest are read, which is said for as long as it is so", slow, async () => {
  const dated = (number) => `${item(number)}<dc:date>${new Date(1e12 + number * 1000).toISOString()}</dc:date>`;
  const { run } = await openFeeds({ "/long": rss(Array.from({ length: 5001 }, (_, number) => dated(number))) });
  const { records, warnings } = await run();
  expect([records.length, records[0].title, records.at(-1).title]).toEqual([5000, "5000", "1"]);
  expect(warnings).toEqual(["feed /long: only its newest 5,000 items are read"]);
  expect((await run()).warnings).toEqual(warnings);
});

test("feeds that do not fit in one run together come in the next", slow, async () => {
  const long = (title) => rss([`${item(title)}<description>${"x".repeat(2000)}</description>`]);
  const { run } = await openFeeds({ "/a": long("a"), "/b": long("b") }, { maxBytes: 3000 });
  const [first, second] = [await run(), await run()];
  expect([first.warnings, second.warnings]).toEqual([[expect.stringContaining("do not fit in this run")], []]);
  expect(titlesOf([...first.records, ...second.records])).toEqual(["a", "b"]);
});

test("a feed is read in the encoding that its mark, its server or its declaration names", slow, async () => {
  const legacy = (hex, encoding) =>
    Buffer.from(rss([item(Buffer.from(hex, "hex").toString("latin1"))], { encoding }), "latin1");
  const { run } = await openFeeds({
    "/mark": Buffer.from(`\ufeff${feedOf("Grüße")}`, "utf16le"),
    "/server": (_, response) =>
      response.writeHead(200, { "content-type": 'text/xml; charset="KOI8-R"' }).end(legacy("cdc9d2")),
    "/declared": legacy("93fa967b", "Shift_JIS"),
    "/latin": legacy("938094", "ISO-8859-1"),
    "/unnamed": feedOf("Łódź").replace(/^.*\n/, ""),
  });
  expect(titlesOf((await run()).records)).toEqual(["Grüße", "Łódź", "мир", "“€”", "日本"]);
});

test("relative links start from where a redirect ended", slow, async () => {
  const pages = { "/old": (_, response) => response.writeHead(301, { location: "/new/feed" }).end() };
  const { run, origin } = await openFeeds(pages);
  pages["/new/feed"] = feedOf("a");
  expect((await run()).records).toMatchObject([{ url: `${origin}/new/a` }]);
});

test("a private feed is added, and its token reaches no file of the brain and no message", slow, async () => {
  const pages = { "/t0ken/feed": rss([`${item("a")}<description><![CDATA[<a href="more">More</a>]]></description>`]) };
  const { origin } = await startFeedServer(pages);
  const brain = createBrain();
  const add = ["sensor", "add", "feed", "--name", "news", "--urls", "private"];
  expect(await brain.json(add, { stdin: `${origin}/t0ken/feed?t0ken` })).toMatchObject({ secrets: ["NEWS_URL"] });
  const stored = brain.records("news");
  expect(stored).toMatchObject([{ title: "a", url: `${origin}/a`, text: `More [${origin}/more]` }]);
  expect(brain.read("bf.yaml")).not.toContain("t0ken");

  pages["/t0ken/feed"] = "<html><body>Your session has ended</body></html>";
  const { code, stdout, stderr } = await brain.bf(["collect", "news"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("sensor news: feed NEWS_URL: it is a web page")]);
  expect(stdout + stderr).not.toContain("t0ken");
  expect(brain.records("news")).toEqual(stored);

  pages["/renewed"] = feedOf("a", "b");
  const renewed = await brain.json(["collect", "news"], { env: { NEWS_URL: `${origin}/renewed` } });
  expect(renewed).toMatchObject({ added: 1, updated: 1 });
});

test.each([
  ["https://a.example/1,2, https://b.example/?id=7", ["https://a.example/1,2", "https://b.example/?id=7"]],
  ["https://a.example/?api_key=1 https://me:pw@b.example/", ["NEWS_URL", "NEWS_URL_2"]],
  ["private,https://a.example/,NEWS_URL", ["NEWS_URL_2", "https://a.example/", "NEWS_URL"]],
])("the typed addresses %s", (urls, expected) => {
  expect(urlsOf({ urls }, (key) => `NEWS_${key.toUpperCase()}`)).toEqual(expected);
});

test.each([
  ["example.org/feed", "must start with https://"],
  ["https://me:hunter2@example.org/feed", "contains a login"],
])("bf.yaml refuses the address %s", (url, words) => {
  const { problems } = inspectConfig(`version: 8\nname: a\nsensors: { news: { feed: { urls: ["${url}"] } } }`);
  expect(problems).toEqual([expect.stringContaining(words)]);
  expect(problems[0]).not.toContain("hunter2");
});
