import { search as find, type Results, type Search } from "../../search/search.ts";
import { type GlobalOptions, paragraphs, print } from "../output.ts";
import { howToContinue, reading } from "../reader.ts";

export async function search(words: string[], options: GlobalOptions & Omit<Search, "query">) {
  print(options, await reading(options, (reader) => find(reader, { ...options, query: words.join(" ") })), show);
}

function show(results: Results): string {
  const entries = results.items.map(({ ref, title, excerpt }) => `${ref}  ${title}\n  ${excerpt}`);
  return paragraphs(...entries, howToContinue(results)) || "Nothing matches.";
}
