import { search as find, type Results, type Search } from "../../search/search.ts";
import { UsageFailure } from "../../system/failure.ts";
import { type GlobalOptions, paragraphs, print } from "../output.ts";
import { howToContinue, reading } from "../reader.ts";

export async function search(words: string[], options: GlobalOptions & Omit<Search, "query">) {
  refuseUnknownOption(words);
  print(options, await reading(options, (reader) => find(reader, { ...options, query: words.join(" ") })), show);
}

/** A query may start with a dash, but a misspelt option must not be searched for in silence. */
function refuseUnknownOption(words: string[]): void {
  const option = words.find((word) => /^--[a-z][a-z-]*(=\S*)?$/.test(word));
  if (option === undefined || process.argv.includes("--")) return;
  const remedy = "use --scope, --limit or --offset, or put -- before a query that contains it";
  throw new UsageFailure(`unknown option ${option.split("=")[0]}; ${remedy}`);
}

function show(results: Results): string {
  const entries = results.items.map(({ ref, title, excerpt }) => `${ref}  ${title}\n  ${excerpt}`);
  return paragraphs(...entries, howToContinue(results)) || "Nothing matches.";
}
