export function dollars(usd: number): string {
  if (usd > 0 && usd < 0.001) return "under $0.001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count.toLocaleString()} ${count === 1 ? noun : plural}`;

export function matchesFound(count: number, hasMore: boolean): string {
  return hasMore ? `The newest ${count} matches` : counted(count, "match", "matches");
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
