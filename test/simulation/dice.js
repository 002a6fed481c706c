/** Every choice of a simulation comes from here, so a seed replays it. */
export function diceFor(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  function next() {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    const again = mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61));
    return ((again ^ (again >>> 14)) >>> 0) / 2 ** 32;
  }
  return {
    chance: (share) => next() < share,
    upTo: (most) => 1 + Math.floor(next() * most),
    pick: (choices) => choices[Math.floor(next() * choices.length)],
  };
}
