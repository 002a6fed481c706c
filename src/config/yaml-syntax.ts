import type { YAMLError } from "yaml";
import { lineOf } from "../system/failure.ts";
import { likelyMistakeIn } from "./pasted.ts";

// The parser's errors, in words for someone who has not learnt YAML. None quotes the line, which may hold a secret.

export const STRAY_ALIAS =
  "a value that starts with * is an alias in YAML, and this one has no anchor; put it in quotes";

const WHATEVER_THE_LINE: Partial<Record<YAMLError["code"], string>> = {
  MULTIPLE_DOCS: "must contain only one document; remove this ---",
  TAB_AS_INDENT: "is indented with a tab; use spaces",
};

/** `line` is the text of the line at which the parser stopped, and `rest` is the file from that very place on. */
export function explainSyntax(error: YAMLError, line: string, rest: string): string {
  if (error.code === "DUPLICATE_KEY") return explainRepeatedKey(rest);
  return (
    WHATEVER_THE_LINE[error.code] ??
    byLine(error, line) ??
    byError(error, line) ??
    `is not valid YAML: ${error.message}`
  );
}

function explainRepeatedKey(rest: string): string {
  const [, key = "a key"] = /^\s*([\w-]{1,64}):/.exec(rest) ?? [];
  return `has ${key} twice; move what you added into the first one, and remove this one`;
}

function byLine({ code }: YAMLError, line: string): string | undefined {
  if (/^(<{7}|={7}|>{7})/.test(line)) return "is left from a conflict in Git; keep one version, and remove the markers";
  if (/\bcron:\s+\*/.test(line)) return STRAY_ALIAS;
  if (code === "BAD_INDENT" && /^\s*("[^"]*"\s*:|[}\]])/.test(line)) {
    return "is JSON that starts to the left of its key; indent every line of it further than that key";
  }
  const mistake = likelyMistakeIn(line);
  return mistake && lineOf(mistake);
}

/** One code covers several mistakes, which only the parser's own words tell apart. */
function byError({ code, message }: YAMLError, line: string): string | undefined {
  const [, bracket] = /end with an? ([\]}])$/.exec(message) ?? [];
  if (bracket) return `is not valid YAML, since a closing ${bracket} is missing here or above; add it`;
  if (message.startsWith("Missing closing")) return "is not valid YAML, since a quote here or above is never closed";
  if (code === "BAD_SCALAR_START") return "has a value that starts with a sign such as @ or %; put it in quotes";
  if (code === "BAD_INDENT") return "is not in line with the keys above it; give the keys of a block the same indent";
  if (code !== "BLOCK_AS_IMPLICIT_KEY" || !message.startsWith("Nested mappings")) return undefined;
  return /:\s.*:(\s|$)/.test(line.replace(/\s#.*/, ""))
    ? "has a colon inside its value; put the value in quotes"
    : "has a value, so the next line cannot be indented under it; remove that value, or line the two up";
}
