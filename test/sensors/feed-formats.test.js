import { expect, test } from "vitest";
import { parseFeedDate } from "../../src/sensors/feed/dates.ts";
import { readFeed } from "../../src/sensors/feed/parse.ts";
import { recordsOf } from "../../src/sensors/feed/records.ts";
import { rss } from "../support/feeds.js";
import { slow } from "../support/tags.js";

const BASE = "https://example.org/news/feed.xml";
const records = (text, key = BASE) => recordsOf(readFeed(text), { key, base: BASE });
const idsOf = (...items) => records(rss(items)).map(({ id }) => id);

const ATOM = `<?xml version="1.0"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/harbour/">
  <title>Harbour</title>
  <entry>
    <id>urn:tide:1</id>
    <title type="html">Tides &amp;amp; &lt;em&gt;winds&lt;/em&gt;</title>
    <link rel="edit" href="edit/1"/><link href="tides"/><link rel="enclosure" href="/tides.mp3"/>
    <published>2026-03-02T09:30:00+01:00</published><updated>2026-03-09T00:00:00Z</updated>
    <author><name>Port office</name></author>
    <summary>Short</summary>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>See the <a href="chart">chart</a>.</p></div></content>
  </entry>
</feed>`;
const HTML = '<p>See the <a href="chart">chart</a>.</p><script>track()</script>';
const RSS = rss([
  `<guid isPermaLink="false">1</guid><title><![CDATA[Tides &#38; winds]]></title><link>/harbour/tides</link>
  <pubDate>Mon, 02 Mar 2026 03:30:00 EST</pubDate><dc:creator>Port office</dc:creator>
  <description>Short</description><content:encoded><![CDATA[${HTML}]]></content:encoded>
  <enclosure url="/tides.mp3" type="audio/mpeg" length="1"/>`,
]);
const JSON_FEED = JSON.stringify({
  version: "https://jsonfeed.org/version/1.1",
  title: "Harbour",
  items: [
    {
      id: 1,
      title: "Tides & winds",
      url: "../harbour/tides",
      date_published: "2026-03-02T08:30:00Z",
      authors: [{ name: "Port office" }],
      content_html: HTML,
      attachments: [{ url: "/tides.mp3", mime_type: "audio/mpeg" }],
    },
  ],
});
const RDF = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
  xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Harbour</title></channel>
  <item rdf:about="urn:tide:1"><title>Tides</title><link>/tides</link><dc:date>2026-03-02T08:30Z</dc:date></item></rdf:RDF>`;

test.each(Object.entries({ ATOM, RSS, JSON_FEED }))("%s gives a record with whole links and no markup", (_, text) => {
  expect(records(text)).toEqual([
    {
      id: expect.stringMatching(/^[0-9a-f]{16}$/),
      title: "Tides & winds",
      time: "2026-03-02T08:30:00.000000Z",
      url: "https://example.org/harbour/tides",
      text: "See the chart [https://example.org/harbour/chart].",
      attributes: { feed: "Harbour", authors: ["Port office"], enclosures: ["https://example.org/tides.mp3"] },
    },
  ]);
});

test("RSS 1.0 is read", () => {
  expect(records(RDF)).toMatchObject([
    { title: "Tides", url: "https://example.org/tides", time: "2026-03-02T08:30:00.000000Z" },
  ]);
});

test.each([
  ["<description>No title, only &lt;b&gt;words&lt;/b&gt;</description>", { title: "No title, only words" }],
  ["<link>/a</link>", { title: "https://example.org/a", time: undefined }],
  ["<guid>7</guid>", { title: "(no title)", url: undefined }],
  ["<guid>https://example.org/7</guid>", { url: "https://example.org/7" }],
  ["<title>Why Vec&lt;T&gt; is fast & small</title>", { title: "Why Vec<T> is fast & small" }],
  ["<title>a</title><link>javascript:alert(1)</link>", { url: undefined }],
  ["<title>a</title><description>one\ntwo, if 1 &lt; 2</description>", { text: "one\ntwo, if 1 < 2" }],
  ['<description><![CDATA[<a href="mailto:a@example.org">us</a>]]></description>', { text: "us [a@example.org]" }],
  [
    "<title>a</title><pubDate>soon</pubDate><dc:date>2026-01-02T00:00Z</dc:date>",
    { time: "2026-01-02T00:00:00.000000Z" },
  ],
])("the item %s", (item, expected) => {
  expect(records(rss([item]))).toMatchObject([expected]);
});

test("a long text is cut, and says so", () => {
  const [{ text }] = records(rss([`<description>${"x".repeat(100_001)}</description>`]));
  expect(text.slice(99_998)).toBe("x…\n\n(The rest is left out, since the item is too long.)");
});

test.each([
  ["Tue, 3 Mar 26 10:00 +0530", "2026-03-03T04:30:00.000Z"],
  ["03 March 2026 10:00:00 PDT", "2026-03-03T17:00:00.000Z"],
  ["Tue,\u00a003\u00a0Mar  2026\n10:00 GMT", "2026-03-03T10:00:00.000Z"],
  ["Mar 3, 2026 10:00 GMT", "2026-03-03T10:00:00.000Z"],
  ["Tue, 03 Mar 2026 10:00:00 CEST", "2026-03-03T08:00:00.000Z"],
  ["Tue, 03 Mar 2026 10:00 acdt", "2026-03-02T23:30:00.000Z"],
  ["3 Mar 2026 CET", "2026-03-02T23:00:00.000Z"],
  ["March 3, 2026 10:00 PM CET", "2026-03-03T21:00:00.000Z"],
  ["Tue, 03 Mar 2026 10:00:00 +0530 IST", "2026-03-03T04:30:00.000Z"],
  ["Tue, 03 Mar 2026 10:00:00 +05:30 IST", "2026-03-03T04:30:00.000Z"],
  ["Tue, 03 Mar 2026 10:00:00 +0200 (CEST)", "2026-03-03T08:00:00.000Z"],
  ["Tue, 03 Mar 2026 10:00:00 GMT+0200", "2026-03-03T08:00:00.000Z"],
  ["2026-03-03 10:00:00 +0100", "2026-03-03T09:00:00.000Z"],
  ["Mon, 01 Jan 0001 00:00:00 +0000", undefined],
  ["0001-01-01T00:00:00Z", undefined],
  ["01/02/2026", undefined],
  ["Episode 5", undefined],
  ["1 May 20269 1 May 2026", undefined],
])("the date %s is %s", (text, expected) => {
  const time = parseFeedDate(text);
  expect(time && new Date(time).toISOString()).toBe(expected);
});

test("a record says so when the zone of its date is not known", () => {
  const dated = (zone) => records(rss([`<title>a</title><pubDate>3 Mar 2026 10:00:00 ${zone}</pubDate>`]))[0];
  expect(dated("IST")).toMatchObject({ time: "2026-03-03T10:00:00.000000Z", attributes: { unknown_zone: "IST" } });
  for (const zone of ["CEST", "+0530 IST", "PM"]) expect(dated(zone).attributes.unknown_zone).toBeUndefined();
});

test("an item keeps its id when it is edited, and another feed cannot take it", () => {
  expect(idsOf("<guid>1</guid><title>a</title><link>/a</link>")).toEqual(idsOf("<guid>1</guid><title>b</title>"));
  expect(idsOf("<link>/a</link><title>a</title>")).toEqual(idsOf("<link>/a</link><title>b</title>"));
  expect(idsOf("<title>new</title>", "<title>a</title>")[1]).toBe(idsOf("<title>a</title>")[0]);
  expect(records(RSS, "OTHER")[0].id).not.toBe(records(RSS)[0].id);
});

test("items that share an id or a link are all kept, and an exact repeat only once", () => {
  const titled = (shared) => ["a", "b", "b"].map((title) => `${shared}<title>${title}</title>`);
  for (const shared of ["<guid>1</guid>", "<link>/status</link>", ""]) {
    expect(records(rss(titled(shared))).map(({ title }) => title)).toEqual(["a", "b"]);
  }
});

test("a feed without items is no fault", () => {
  expect(records(rss([]))).toEqual([]);
  expect(records('{"version": "https://jsonfeed.org/version/1.1", "title": "New", "items": []}')).toEqual([]);
});

test.each([
  [" \n", /the reply is empty/],
  ["<!DOCTYPE html><html><body><form>Sign in</form> <feed><title>x</title></feed></body></html>", /a web page/],
  ['{"error": "unauthorized"}', /not RSS, Atom or JSON Feed/],
  [RSS.slice(0, RSS.indexOf("</channel>")), /cut short/],
  [ATOM.slice(0, ATOM.indexOf("</feed>")), /cut short/],
  [JSON_FEED.slice(0, -2), /cut short/],
])("what is no whole feed is refused with its cause: %#", (text, cause) => {
  expect(() => readFeed(text)).toThrow(cause);
});

test.each(Object.entries({ ATOM, RSS, JSON_FEED, RDF }))("%s is refused wherever it is cut", slow, (_, text) => {
  for (let length = 0; length < text.length; length++) {
    expect(() => readFeed(text.slice(0, length))).toThrow(/check its address|cut short/);
  }
});
