// Whether a quotation is something that the owner really just said.

/** Where a mail or chat client starts what someone else wrote. Nothing after it is the owner's. */
const OTHERS_FROM_HERE =
  /^[ \t]*(-{2,}\s*(forwarded|original) message|begin forwarded message|forwarded (message|from)\b|fwd?:|on .{1,200}(\n.{0,200})?\bwrote:[ \t]*$|from: .*\n(sent|date|to|subject): |_{10,})/im;

const ASSENT = new Set(
  `ok okay k kk yes yeah yep yup no nope sure fine good great nice cool perfect right thanks thank thx you please lol
  got it that this is s sounds looks very much a lot so all alright do go ahead`.split(/\s+/),
);

/** The stretches of a message that are the sender's own: not quoted, forwarded or pasted as a block. */
export function ownWords(text: string): string[] {
  const [own = ""] = text.replace(/\r\n?/g, "\n").split(OTHERS_FROM_HERE, 1);
  return own.split(/^[ \t]*(?:>|&gt;).*$|```[\s\S]*?(?:```|$(?![\s\S]))/m);
}

/** Why a quotation cannot teach anything, if it cannot. Case, spacing and punctuation do not matter. */
export function whyUntrusted(quote: string, message: string): string | undefined {
  const words = wordsIn(quote);
  const isPhrase = words.length >= 2 && words.join("").length >= 4 && words.some((word) => !ASSENT.has(word));
  if (!isPhrase) return "its quote is not a real phrase";
  const isSaid = ownWords(message).some((stretch) =>
    ` ${wordsIn(stretch).join(" ")} `.includes(` ${words.join(" ")} `),
  );
  return isSaid ? undefined : "its quote is not in what the owner just wrote";
}

function wordsIn(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(
        /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+/gu,
      ) ?? []
  );
}
