import { memoryPath } from "../../../config/people.ts";
import { unreadMemory } from "../../../queue/fact-sources.ts";
import { partsOf } from "../../../system/failure.ts";
import { noteInLog } from "../../../system/log.ts";
import { currentText } from "../../jobs/file-edits.ts";
import { spaceOfJob } from "../../jobs/view.ts";
import type { Ability } from "../ability.ts";
import { answersKnownPerson } from "../authority.ts";
import { factChange } from "./fact-change.ts";
import { forget, remember } from "./fact-tools.ts";
import { editNote, noteChange, writeNote } from "./note-tools.ts";
import { recallFacts } from "./recall.ts";

/** Facts, which every prompt holds, and notes, which are looked up. */
export const memory: Ability = {
  name: "memory",
  tools: [remember, forget, writeNote, editNote],
  changes: [factChange, noteChange],
  requestInstructions:
    "When the person tells you something lasting about themselves or their world, call `remember`. " +
    "Do not wait to be asked, and do not offer to: their yes could not be quoted.",
  instructions:
    "Lists, plans and longer texts go in notes: search for an existing one before you start another. " +
    "Change MEMORY.md and notes only with these tools.",

  prompt({ brain, config, store }, { agent, job }) {
    if (!agent.abilities?.includes("memory")) return {};
    const { input, message, wake, prompt, schedule } = job.request;
    const path = memoryPath(spaceOfJob({ config, store }, job));
    const subject = input ?? message?.text ?? wake?.reason ?? prompt ?? schedule ?? "";
    // An earlier attempt may have left one.
    if (unreadMemory.load(store, job.id)) store.commit((tx) => unreadMemory.drop(tx, job.id));
    try {
      return { facts: recallFacts(path, currentText(brain.root, store, path, "read") ?? "", subject) };
    } catch (error) {
      const { cause: fault, remedy = "fix the file" } = partsOf(error);
      noteInLog(brain.root, agent.name, `it ran without its facts, since ${fault}`);
      const notice = `I answered without my memory, since ${fault}; ${remedy}.`;
      const isRead = answersKnownPerson(config(), job) && !job.request.schema;
      if (isRead) store.commit((tx) => unreadMemory.save(tx, job.id, notice));
      return { facts: { path, all: new Set(), shown: [], fault } };
    }
  },

  commit(tx, { agent, job }) {
    const notice = agent.abilities?.includes("memory") && unreadMemory.load(tx, job.id);
    if (!notice) return {};
    unreadMemory.drop(tx, job.id);
    return { corrections: [notice] };
  },
};
