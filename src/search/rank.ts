import { excerptOf, passageEnd, type Sentence } from "./passages.ts";

// BM25, taken twice: over a whole part, and over its best passage. Words that stand close together count for more.

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
const CLOSENESS_WEIGHT = 0.5;
const CLOSE = 4;

/** A clause of the query, with what the index knows about it. */
export interface WeightedClause {
  /** Higher for a rarer one. */
  rarity: number;
  startsAt(terms: string[], index: number): boolean;
}

export interface Candidate {
  title: string[];
  sentences: Sentence[];
}

/** An occurrence of the clause with this index. */
interface Hit {
  clause: number;
  position: number;
}

export function rarityOf(matchCount: number, all: number): number {
  return Math.log(1 + (all - matchCount + 0.5) / (matchCount + 0.5));
}

export function lengthOf({ title, sentences }: Candidate): number {
  return sentences.reduce((sum, { terms }) => sum + terms.length, title.length);
}

export function scoreCandidate(candidate: Candidate, clauses: WeightedClause[], usualLength: number) {
  const { title, sentences } = candidate;
  const inTitle = hitsIn(title, clauses);
  const bySentence = sentences.map(({ terms }) => hitsIn(terms, clauses));
  const relativeLength = lengthOf(candidate) / Math.max(usualLength, 1);
  const whole = bm25([...inTitle, ...bySentence.flat()], clauses, relativeLength);

  let best = { score: passageScore([inTitle], clauses), first: 0 };
  for (const [first, hits] of bySentence.entries()) {
    if (hits.length === 0) continue;
    const score = passageScore([inTitle, ...bySentence.slice(first, passageEnd(sentences, first))], clauses);
    if (score > best.score) best = { score, first };
  }
  const first = bySentence.some((hits) => hits.length > 0) ? best.first : startOfBrokenPhrase(sentences, clauses);
  return { score: whole + best.score, excerpt: excerptOf(sentences.slice(first, passageEnd(sentences, first))) };
}

/** In wrapped text, a phrase may run on into the next line. */
function startOfBrokenPhrase(sentences: Sentence[], clauses: WeightedClause[]): number {
  const withNext = (index: number) => sentences.slice(index, index + 2).flatMap(({ terms }) => terms);
  const start = sentences.findIndex((_, index) => hitsIn(withNext(index), clauses).length > 0);
  return Math.max(0, start);
}

function hitsIn(terms: string[], clauses: WeightedClause[]): Hit[] {
  const hits: Hit[] = [];
  for (let position = 0; position < terms.length; position++) {
    for (let clause = 0; clause < clauses.length; clause++) {
      if (clauses[clause]?.startsAt(terms, position)) hits.push({ clause, position });
    }
  }
  return hits;
}

function bm25(hits: Hit[], clauses: WeightedClause[], relativeLength: number): number {
  const damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * relativeLength);
  return clauses.reduce((sum, { rarity }, clause) => {
    const count = hits.filter((hit) => hit.clause === clause).length;
    return sum + (rarity * count * (SATURATION + 1)) / (count + damping);
  }, 0);
}

function passageScore(bySentence: Hit[][], clauses: WeightedClause[]): number {
  const closePairs = new Map<string, number>();
  for (const hits of bySentence) {
    for (const [index, { clause, position }] of hits.entries()) {
      const next = hits[index + 1];
      if (!next || next.clause === clause || next.position - position > CLOSE) continue;
      const rarities = [clause, next.clause].map((one) => clauses[one]?.rarity ?? 0);
      closePairs.set([clause, next.clause].sort().join(), Math.min(...rarities));
    }
  }
  const closeness = [...closePairs.values()].reduce((sum, rarity) => sum + rarity, 0);
  return bm25(bySentence.flat(), clauses, 1) + CLOSENESS_WEIGHT * closeness;
}
