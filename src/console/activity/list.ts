import type { Delivery } from "../../queue/deliveries.ts";
import type { ItemFilter, Standing, Trigger } from "../../queue/item-list.ts";
import type { Item } from "../../queue/items.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Needs } from "../../runtime/jobs/context.ts";
import { type Phrase, phrasesOf } from "../../search/word-match.ts";
import { timeSliced } from "../../system/time-sliced.ts";
import { ItemIndex } from "./item-index.ts";
import { type ItemKind, JOBS, SENDS } from "./item-kinds.ts";
import { type ActivityRow, rowOfJob, rowOfSend } from "./rows.ts";

const PAGE = 40;
/** A shorter word would be the start of some id by chance. */
const ID_START = /^[\w-]{6,}$/;

type Dependencies = Needs<"config" | "store" | "stopping">;

export interface ActivityQuery {
  q: string;
  state?: Standing;
  assistant?: string;
  kind?: Trigger | "send";
  parent?: string;
  /** The numbers before which the jobs and the sends go on. */
  cursor: [jobs: number, sends: number];
}

interface Search {
  words: string;
  phrases: Phrase[];
}

/** Jobs and sends in one list, newest first. */
export class ActivityList {
  readonly #runtime: Dependencies;
  readonly #jobs: Finder<Job>;
  readonly #sends: Finder<Delivery>;

  constructor(runtime: Dependencies) {
    this.#runtime = runtime;
    this.#jobs = finderOf(runtime, JOBS);
    this.#sends = finderOf(runtime, SENDS);
  }

  async page({ q, state: standing, assistant: agent, kind, parent, cursor }: ActivityQuery) {
    const search = { words: q.trim(), phrases: phrasesOf(q) };
    const jobs = kind === "send" ? [] : await this.#jobs(search, { standing, agent, trigger: kind, parent }, cursor[0]);
    const hasSends = kind === "send" || (!kind && !parent);
    const hiddenKinds = kind === "send" ? undefined : hiddenBesideJobs(search);
    const sends = hasSends ? await this.#sends(search, { standing, agent, hiddenKinds }, cursor[1]) : [];

    const rows: ActivityRow[] = [];
    const next = [...cursor];
    for await (const item of timeSliced(merged(jobs, sends).slice(0, PAGE))) {
      const isJob = "request" in item;
      rows.push(isJob ? rowOfJob(this.#runtime, item, search.phrases) : rowOfSend(this.#runtime, item, search.phrases));
      next[isJob ? 0 : 1] = item.seq;
    }
    return { rows, next: jobs.length + sends.length > PAGE ? next.join(".") : null };
  }
}

/** A delivered answer is shown with its job, and bf's own notices only to someone who searches for them. */
function hiddenBesideJobs({ phrases }: Search): Delivery["kind"][] {
  return phrases.length > 0 ? ["answer"] : ["answer", "notice"];
}

/** Gives one more than a page holds. */
type Finder<One> = (search: Search, filter: ItemFilter, before: number) => Promise<One[]>;

function finderOf<One extends Item>(runtime: Dependencies, kind: ItemKind<One>): Finder<One> {
  const index = new ItemIndex(runtime, kind);
  return async ({ words, phrases }, filter, before) => {
    if (phrases.length === 0) return kind.list(runtime.store, filter, before, PAGE + 1);
    const byWords = await index.find(phrases, filter, before, PAGE + 1);
    if (!ID_START.test(words)) return byWords;
    const byId = kind.list(runtime.store, { ...filter, hiddenKinds: undefined, idStart: words }, before, PAGE + 1);
    const distinct = new Map([...byWords, ...byId].map((item) => [item.seq, item]));
    return [...distinct.values()].sort((a, b) => b.seq - a.seq).slice(0, PAGE + 1);
  };
}

/** Each keeps its own order, whatever the clock has done, since the cursor relies on that. */
function merged(jobs: Job[], sends: Delivery[]): (Job | Delivery)[] {
  const rest = [...sends];
  const newerThan = (job: Job) => {
    const older = rest.findIndex(({ created }) => created < job.created);
    return rest.splice(0, older < 0 ? rest.length : older);
  };
  return [...jobs.flatMap((job) => [...newerThan(job), job]), ...rest];
}
