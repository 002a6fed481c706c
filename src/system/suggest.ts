import { distance } from "fastest-levenshtein";

/** The candidate that `word` most likely misspells, if one is near. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(word.length / 3)) + 1;
  for (const candidate of candidates) {
    const apart = distance(word.toLowerCase(), candidate.toLowerCase());
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** The remedy for an unknown name: the near miss, or else the choices. */
export function suggest(word: string, candidates: string[]): string {
  const near = nearest(word, candidates);
  if (near) return `did you mean ${near}?`;
  return candidates.length > 0 ? `use one of: ${candidates.join(", ")}` : "none is declared";
}
