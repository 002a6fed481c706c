const MOST_GUESSES = 5;

/** Gives a test of whether a text is the code of `bf channel add`. After too many wrong guesses, a sender always fails it. */
export function codeMatcher(code: string): (sender: string, text: string) => boolean {
  const guesses = new Map<string, number>();
  return (sender, text) => {
    // Telegram's link sends it after `/start`.
    const guess = text.replace(/^\/start|[\s-]/g, "");
    if (!/^\d+$/.test(guess)) return false;
    const count = (guesses.get(sender) ?? 0) + 1;
    guesses.set(sender, count);
    return guess === code && count <= MOST_GUESSES;
  };
}
