// Korean and Japanese are sought by pairs of characters, so a word of two or more is found whatever ending follows it.
// A word of one character shares no pair with its other forms, and must be sought by itself.

const KOREAN_PARTICLES = {
  afterAny: /^(의|도|만|에|에서|에는|에게|부터|까지)$/,
  afterConsonant: /^(은|이|을|과|으?로|이랑)$/,
  afterVowel: /^(는|가|를|와|로|랑)$/,
};

/** A lone kanji before hiragana, as in 本を or 行きます. */
const LONE_KANJI = /(?<![\u4e00-\u9fff])[\u4e00-\u9fff](?=[\u3041-\u3096])/g;

/** The words of one character that stand before an ending in `text`, which has no spaces. */
export function shortStemsIn(text: string): string[] {
  return isSyllableWithParticle(text) ? [text.charAt(0)] : (text.match(LONE_KANJI) ?? []);
}

function isSyllableWithParticle(word: string): boolean {
  if (!/^[가-힣]/.test(word)) return false;
  const endsInConsonant = word.charAt(0).normalize("NFD").length === 3;
  const { afterAny, afterConsonant, afterVowel } = KOREAN_PARTICLES;
  return [afterAny, endsInConsonant ? afterConsonant : afterVowel].some((particles) => particles.test(word.slice(1)));
}
