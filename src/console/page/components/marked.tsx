import type { Stretch } from "../../../search/word-match.ts";

/** A line with a search's matches marked. */
export function Marked({ stretches }: { stretches: Stretch[] }) {
  return <bdi>{stretches.map(({ text, isMatch }, place) => (isMatch ? <mark key={place}>{text}</mark> : text))}</bdi>;
}
