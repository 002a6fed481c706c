import * as z from "zod";
import { memoryPath } from "../../../config/people.ts";
import { ownStretches, whyUntrusted } from "../../../preferences/trust.ts";
import { Failure } from "../../../system/failure.ts";
import { linesOf } from "../../../system/line-patch.ts";
import { optional } from "../../../system/shape.ts";
import { longerThan, oneLine, plural, printable, shorten } from "../../../system/text.ts";
import { localIso } from "../../../system/time.ts";
import { currentText } from "../../jobs/file-edits.ts";
import { answersKnownPerson } from "../authority.ts";
import { messagesOf } from "../learning/lessons.ts";
import { defineTool, type ToolCall } from "../tool.ts";
import { requireEditable } from "./edits.ts";
import { type FactChange, factChange, withChange } from "./fact-change.ts";
import { factLine, plainForm, subjectTerms } from "./facts.ts";
import { type Fact, parseFacts } from "./facts-file.ts";

const LONGEST_FACT = 300;
const LONGEST_QUOTE = 1000;
const MOST_NAMED = 5;
/** With these, a fact may come from elsewhere, as in "remember that" after an answer. */
const ASKS_TO_REMEMBER = /\b(remember|memori[sz]e|(don['’]?t|not|never) forget|in mind|(note|save) (that|this|it))\b/i;

const quote = z.string().describe("The person's exact words that say so, from the message that you are answering.");

export const remember = defineTool({
  name: "remember",
  needsPerson: true,
  description:
    "Keeps a lasting fact that the person has just told you, such as a name, a date or an allergy. " +
    "You are given it in every later conversation.",
  input: z.strictObject({
    fact: z.string().describe("One short sentence that stands alone, in their language. Spell out dates."),
    quote,
    replaces: optional(z.string()).describe("The remembered fact that this one corrects, if any."),
  }),
  run(call, { fact, quote, replaces }) {
    const ownWords = requireOwnWords(call, quote);
    const text = checkedFact(fact);
    const lead = isInOwnWords(text, ownWords) ? "Remembered" : "Remembered, though not in your words";
    const lines = stagedLines(call);
    const old = replaces?.trim() ? findReplaced(lines, replaces) : undefined;
    if (!old && isKnown(lines, text)) return { result: "That is remembered already." };
    const added = { text, date: localIso(call.runtime.clock.now()).slice(0, 10) };
    // The fact is shown whole, so that nothing can hide at its end.
    const receipt = `${lead}: ${text}${old ? ` (in place of: ${old.label})` : ""}`;
    return stage(call, receipt, { quote, added, removed: old?.text });
  },
});

export const forget = defineTool({
  name: "forget",
  needsPerson: true,
  description: "Drops a remembered fact, when the person asks you to or says that it is not true any more.",
  input: z.strictObject({
    fact: z.string().describe("The fact as you were given it, or a part that only it has."),
    quote,
  }),
  run(call, { fact, quote }) {
    requireOwnWords(call, quote);
    const { text, label } = findFact(stagedLines(call), fact);
    return stage(call, `Forgot: ${label}`, { quote, removed: text });
  },
});

/** The trust rule. Gives all that the person wrote themselves. */
function requireOwnWords({ runtime, job }: ToolCall, quote: string): string {
  if (!answersKnownPerson(runtime.config(), job)) {
    throw new Failure("this run answers no message from the owner or their people, so it cannot change a fact; go on");
  }
  const messages = messagesOf(runtime.store, job);
  if (messages.some((message) => !whyUntrusted(quote, message))) return messages.flatMap(ownStretches).join("\n");
  throw new Failure(
    "the quote must be two or more words that the person just wrote, and not forwarded, quoted or a mere yes; " +
      "copy their words exactly, or ask them to say it themselves",
  );
}

function checkedFact(given: string): string {
  // Tag characters spell words that a model reads and a person cannot see.
  const visible = oneLine(given.replace(/[\u{e0000}-\u{e007f}]/gu, ""));
  const text = printable(visible.replace(/^- /, ""));
  if (!/[\p{L}\p{N}]/u.test(text)) throw new Failure("the fact is empty; give it as one short sentence");
  if (longerThan(text, LONGEST_FACT)) {
    throw new Failure(`a fact has at most ${LONGEST_FACT} characters; shorten it, or write a note`);
  }
  if (/<!--|-->|%%|~~|```/.test(text)) throw new Failure("a fact holds no comment, fence or ~~; give it as plain text");
  return text;
}

/** Whether most of a fact is what the person wrote. One with nothing of theirs may come from a text that the run read. */
function isInOwnWords(fact: string, ownWords: string): boolean {
  const said = subjectTerms(ownWords);
  const terms = [...subjectTerms(fact.replace(/\b(owner|user)\b/gi, ""))];
  const shared = terms.filter((term) => said.has(term)).length;
  if (shared > 0 || ASKS_TO_REMEMBER.test(ownWords)) return shared >= terms.length / 2;
  throw new Failure(
    "the fact has no word in common with what the person just wrote; use their words and language, " +
      "or ask them to state it. What you only read somewhere is not theirs",
  );
}

function stagedLines({ runtime: { brain, store }, staged, space }: ToolCall): string[] {
  const text = currentText(brain.root, store, memoryPath(space), "edit");
  return staged.list(factChange).reduce(withChange, linesOf(text ?? ""));
}

/** A model may repeat a fact with the date that it was shown. */
function isKnown(lines: string[], text: string): boolean {
  const wanted = plainForm(text);
  return parseFacts(lines).some((fact) => [fact.text, factLine(fact)].map(plainForm).includes(wanted));
}

/** It suggests no other fact, since a model that took the hint would replace the wrong one. */
function findReplaced(lines: string[], given: string) {
  return findFact(lines, given, "give replaces as you were shown it, or leave it out if this corrects none");
}

function findFact(lines: string[], given: string, remedy?: string): { text: string; label: string } {
  const facts = parseFacts(lines);
  const wanted = plainForm(parseFacts([oneLine(given)])[0]?.text ?? "");
  const same = facts.find(({ text }) => plainForm(text) === wanted);
  const holders = same ? [same] : facts.filter(({ text }) => wanted && plainForm(text).includes(wanted));
  const [found] = holders;
  if (!found) throw new Failure(`no remembered fact says that; ${remedy ?? suggestFacts(facts, given)}`);
  if (holders.some(({ text }) => text !== found.text)) {
    throw new Failure(`${holders.length} facts say that; give one of them whole, such as ${named(holders)}`);
  }
  const nested = facts.filter(({ start }) => found.start < start && start < found.end).length;
  const label = printable(shorten(found.text, LONGEST_FACT));
  return { text: found.text, label: nested > 0 ? `${label}, and ${plural(nested, "fact")} under it` : label };
}

function suggestFacts(facts: Fact[], given: string): string {
  const wanted = subjectTerms(given);
  const scored = facts.map((fact) => ({ fact, shared: [...subjectTerms(fact.text)].filter((one) => wanted.has(one)) }));
  const near = scored.filter(({ shared }) => shared.length > 0).sort((a, b) => b.shared.length - a.shared.length);
  return near.length > 0 ? `did you mean ${named(near.map(({ fact }) => fact))}?` : "there is nothing to remove";
}

function named(facts: Fact[]): string {
  const first = facts.slice(0, MOST_NAMED);
  return first.map(({ text }) => `"${shorten(text, LONGEST_FACT)}"`).join(" or ");
}

function stage(call: ToolCall, receipt: string, change: Omit<FactChange, "space">) {
  const { runtime, staged, space } = call;
  requireEditable(runtime.brain.root, memoryPath(space));
  const data = { ...change, space, quote: shorten(change.quote, LONGEST_QUOTE) };
  // Tried now, so that the model hears of a removal that cannot be made.
  if (data.removed) withChange(stagedLines(call), data);
  // Each builds on those before it, so none takes another's place.
  return staged.put(factChange, { key: String(staged.list(factChange).length), receipt, data });
}
