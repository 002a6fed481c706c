import type { Answer } from "./ability.ts";

/**
 * One answer for a turn that was steered after it had replied. The model takes each reply to have been sent, so all of
 * their text and their lists are kept. Of any other member, the last that is not null counts.
 */
export function joinAnswers(answers: Answer[]): Answer {
  const members: Record<string, unknown> = {};
  for (const [name, value] of answers.flatMap(Object.entries)) {
    const earlier = members[name];
    members[name] = Array.isArray(earlier) ? earlier.concat(value) : (value ?? earlier ?? value);
  }
  const texts = new Set(answers.map(({ text }) => text).filter(Boolean));
  return { ...members, text: [...texts].join("\n\n") };
}
