import { memoryPath } from "../../../config/people.ts";
import { factSources } from "../../../queue/fact-sources.ts";
import { addPendingWrite } from "../../../queue/pending-writes.ts";
import type { Tx } from "../../../queue/store.ts";
import { Failure } from "../../../system/failure.ts";
import { sha256 } from "../../../system/ids.ts";
import { linesOf } from "../../../system/line-patch.ts";
import { longerThan, oneLine, printable } from "../../../system/text.ts";
import { localIso } from "../../../system/time.ts";
import { currentText } from "../../jobs/file-edits.ts";
import { editBetween, requireEditable } from "./edits.ts";
import { factsSaying } from "./fact-change.ts";
import { sourceName } from "./facts.ts";
import { type Fact, parseFacts, withFact, withoutFacts, wordingOf } from "./facts-file.ts";

// What the owner does to facts in the console. Each is a patch of the file as it stands, left as a pending write.

const LONGEST_FACT = 2000;

export interface FactsFile {
  root: string;
  space: string;
}

/** Changes with the fact's lines, the lines under it and its headings, so an action can name what it saw. */
export function versionOf(lines: string[], { text, start, end }: Fact): string {
  return sha256([text, ...lines.slice(start, end)].join("\n")).slice(0, 16);
}

export function addFact(tx: Tx, file: FactsFile, given: string): void {
  const words = checkedWords(given);
  change(tx, file, (lines) => {
    const after = withFact(lines, dayOf(tx), words);
    const [added] = parseFacts(withFact([], dayOf(tx), words));
    if (!added) throw new Failure("those words would be hidden in the file, as a comment is; give them as plain text");
    if (factsSaying(lines, added.text).length > 0) throw new Failure("that is remembered already");
    return after;
  });
}

/** It keeps its place and its bullet. A date becomes today's, since the later of two facts holds. */
export function rewordFact(tx: Tx, file: FactsFile, version: string, given: string): void {
  const words = checkedWords(given);
  change(tx, file, (lines) => {
    const facts = parseFacts(lines);
    const fact = findSeen(lines, facts, version);
    const old = wordingOf(lines, fact);
    if (!old) throw new Failure(`that is a block of code; change it in ${memoryPath(file.space)}`);
    const lead = old.date ? old.lead.replace(old.date, dayOf(tx)) : old.lead;
    const after = lines.toSpliced(fact.start, fact.ownEnd - fact.start, lead + words);
    const factsAfter = parseFacts(after);
    const reworded = factsAfter.find(({ start, ownEnd }) => start === fact.start && ownEnd === start + 1);
    if (!reworded || factsAfter.length !== facts.length) {
      throw new Failure("those words would not count as one fact in the file; write a sentence, with its full stop");
    }
    moveSource(tx, sourceName(file.space, fact.text), sourceName(file.space, reworded.text));
    return after;
  });
}

/** With the facts under it, and its exact copies. */
export function forgetFact(tx: Tx, file: FactsFile, version: string): void {
  change(tx, file, (lines) => {
    const facts = parseFacts(lines);
    const { text } = findSeen(lines, facts, version);
    const copies = facts.filter((fact) => fact.text === text && versionOf(lines, fact) === version);
    const gone = facts.filter((fact) => copies.some(({ start, end }) => start <= fact.start && fact.start < end));
    for (const { text } of gone) factSources.drop(tx, sourceName(file.space, text));
    return withoutFacts(lines, gone);
  });
}

function change(tx: Tx, { root, space }: FactsFile, edit: (lines: string[]) => string[]): void {
  const path = memoryPath(space);
  const before = currentText(root, tx, path, "edit");
  requireEditable(root, path);
  const { write } = editBetween({ path, followsLinks: true }, before, edit(linesOf(before ?? "")));
  addPendingWrite(tx, write);
}

function findSeen(lines: string[], facts: Fact[], version: string): Fact {
  const fact = facts.find((one) => versionOf(lines, one) === version);
  if (!fact) throw new Failure("that fact was changed or forgotten meanwhile, so nothing was done; look at it again");
  return fact;
}

function moveSource(tx: Tx, from: string, to: string): void {
  const source = factSources.load(tx, from);
  factSources.drop(tx, from);
  if (source) factSources.save(tx, to, { ...source, edited: tx.now });
}

function checkedWords(given: string): string {
  const words = printable(oneLine(given));
  if (!words) throw new Failure("the fact is empty; write it as one short sentence");
  if (longerThan(words, LONGEST_FACT)) throw new Failure("a fact has at most 2,000 characters; shorten it");
  return words;
}

function dayOf({ now }: Tx): string {
  return localIso(now).slice(0, 10);
}
