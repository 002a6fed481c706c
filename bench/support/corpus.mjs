import { createHash } from "node:crypto";

const SOURCES = ["mail", "chat", "calendar", "commits", "news"];
const COMMON = "the of and to a in is that for it on was with as be at by this we you".split(" ");
const SYLLABLES = "ba ke di lo mu ra se ti no vu pa ge fi zo hu ca me li ro tu".split(" ");
const VOCABULARY = 50_000;
const YEAR = 365 * 86_400_000;

/** The word of this rank: English stop words first, then made-up ones. */
function word(rank) {
  const digits = [...(rank + 400).toString(SYLLABLES.length)];
  return COMMON[rank] ?? digits.map((digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)]).join("");
}

/** Seeded files whose words follow Zipf's law: records of about 600 bytes over the last year, and notes of 3 KB. */
export function corpus({ records, notes }) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const words = Array.from({ length: VOCABULARY }, (_, rank) => word(rank));
  const text = (length) => Array.from({ length }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(" ");
  const time = () => new Date(Date.now() - random() * YEAR).toISOString();
  const files = {};
  for (let number = 0; number < records; number++) {
    const record = { id: `r${number}`, title: text(6), text: text(70), time: time() };
    const name = createHash("sha256").update(record.id).digest("hex");
    files[`memories/${SOURCES[number % SOURCES.length]}/${name}.json`] = JSON.stringify(record, null, 2);
  }
  for (let number = 0; number < notes; number++) {
    const body = Array.from({ length: 8 }, () => text(60)).join("\n\n");
    files[`notes/${number % 40}/${number}.md`] = `---\ndate: ${time()}\n---\n# ${text(4)}\n\n${body}\n`;
  }
  return { files, word, records: records / SOURCES.length };
}
