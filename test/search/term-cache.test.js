import { expect, test } from "vitest";
import { TermCache } from "../../src/search/term-cache.ts";

test("the cache never gives another word's term, and starts afresh when it is full", () => {
  const cache = new TermCache();
  const words = Array.from({ length: 100_001 }, (_, number) => `w${number.toString(36)}`);
  const last = words.pop();
  for (const word of words) cache.add(word, `${word}-term`);

  expect(words.filter((word) => cache.get(word) !== `${word}-term`)).toEqual([]);
  expect(cache.get(last)).toBeUndefined();

  cache.add(last, "term");
  expect([cache.get(words[0]), cache.get(last)]).toEqual([undefined, "term"]);
});
