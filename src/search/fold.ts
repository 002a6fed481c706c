// Takes from text what one writer puts in and another leaves out. Marks that make another word stay, such as the
// vowels of Hindi, the tones of Thai and the voicing of kana.

const OPTIONAL_MARKS = [
  // The accents of Latin, Greek and Cyrillic, and the marks that any script may take.
  "\\u0300-\\u036f\\u0483-\\u0489\\u1ab0-\\u1aff\\u1dc0-\\u1dff\\u20d0-\\u20ff\\ufe20-\\ufe2f",
  // Armenian stress; Hebrew points and cantillation.
  "\\u055b\\u055c\\u055e\\u0591-\\u05bd\\u05bf\\u05c1\\u05c2\\u05c4\\u05c5\\u05c7\\ufb1e",
  // Arabic vowels, hamza, Quranic signs and the stroke that stretches a word.
  "\\u0610-\\u061a\\u0640\\u064b-\\u065f\\u0670\\u06d6-\\u06ed\\u0897-\\u089f\\u08ca-\\u08ff",
  // Syriac, N'Ko, Samaritan, Mandaic and Ethiopic.
  "\\u0711\\u0730-\\u074a\\u07eb-\\u07f3\\u0816-\\u082d\\u0859-\\u085b\\u135d-\\u135f",
  // The nukta of the Indian scripts, and Vedic accents.
  "\\u093c\\u09bc\\u0a3c\\u0abc\\u0b3c\\u0c3c\\u0cbc\\u0951-\\u0954\\u1cd0-\\u1ce8",
].join("");

// A zero-width space parts words, and so does the non-joiner that Persian puts before an ending.
const INVISIBLE = "(?!\\u200b|(?<=[\\u0600-\\u06ff])\\u200c)\\p{Default_Ignorable_Code_Point}";

/** Letters that Unicode does not take apart, and letters that keyboards put in each other's place. */
const PLAIN = new Map(
  `ß:ss æ:ae œ:oe ø:o đ:d ð:d ħ:h ł:l ı:i þ:th ς:σ ґ:г
  \u0671:\u0627 \u0649:\u064a \u06cc:\u064a \u06a9:\u0643 \u0901:\u0902`
    .split(/\s+/)
    .map((pair) => [pair.charAt(0), pair.slice(2)]),
);

let patterns: { ignored: RegExp; variant: RegExp } | undefined;

/** Text in lower case, without optional marks. */
export function fold(text: string): string {
  patterns ??= {
    ignored: new RegExp(`[${OPTIONAL_MARKS}]|${INVISIBLE}`, "gu"),
    variant: new RegExp(`[${[...PLAIN.keys()].join("")}]`, "g"),
  };
  return (
    text
      .normalize("NFKD")
      .toLowerCase()
      // This one is a letter of its own, which ends many Russian words.
      .replaceAll("и\u0306", "й")
      .replace(patterns.ignored, "")
      .replace(patterns.variant, (letter) => PLAIN.get(letter) ?? letter)
      .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
      .normalize("NFC")
  );
}
