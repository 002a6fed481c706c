import { parseDocument, visit } from "yaml";

// Settings are often copied from a web page or a chat, which adds characters that YAML takes for text.

const FENCE = /^(```|~~~)[`~]*[\w ]*$/gm;
const ODD_SPACE = /[\u00a0\u2000-\u200a\u202f\u3000]/g;
const INVISIBLE_AT_EDGE = /^[\u200b\u2060\ufeff]+|[\u200b\u2060\ufeff]$/gm;

/** YAML without a Markdown fence, and with plain spaces wherever they lay it out. Every line keeps its number. */
export function tidyPasted(yaml: string): string {
  const text = yaml.replace(INVISIBLE_AT_EDGE, "");
  const spaced = text.replace(ODD_SPACE, " ");
  return (spaced === text ? text : withOwnScalars(spaced, text)).replace(FENCE, "");
}

/** Inside a value, a no-break space is the owner's, and is put back. */
function withOwnScalars(spaced: string, original: string): string {
  const characters = spaced.split("");
  const unfenced = spaced.replace(FENCE, (fence) => " ".repeat(fence.length));
  visit(parseDocument(unfenced, { logLevel: "silent" }), {
    Scalar(role, { range }) {
      const [start = 0, end = 0] = role === "key" ? [] : (range ?? []);
      for (let at = start, isIndent = false; at < end; at++) {
        isIndent = spaced[at] === "\n" || (isIndent && spaced[at] === " ");
        if (!isIndent) characters[at] = original.charAt(at);
      }
    },
  });
  return characters.join("");
}

const COMMON_MISTAKES = [
  { sign: /^\s*(```|~~~)/, cause: "is a Markdown fence", remedy: "remove it" },
  { sign: /^\s*[\w-]+：/, cause: "has a full-width colon", remedy: "type : and a space" },
  { sign: /^\s*[–—•]\s/, cause: "starts with a dash or a bullet", remedy: "type - for an item of a list" },
  { sign: /^\s*[\w-]+:[^\s/]/, cause: "has no space after its colon", remedy: "add one" },
  { sign: /^\s*[\w-]+\s*=/, cause: "has = after its key", remedy: "write key: value" },
  { sign: /[[{,:][\s\w]*\$\{/, cause: "names a secret outside quotes", remedy: "put that value in quotes" },
  { sign: /(^|[\s[{,])[“„‘]/, cause: "has curly quotes", remedy: 'type " instead' },
];

/** What may well be why a line cannot be read. */
export function likelyMistakeIn(line: string): { cause: string; remedy: string } | undefined {
  return COMMON_MISTAKES.find(({ sign }) => sign.test(line));
}
