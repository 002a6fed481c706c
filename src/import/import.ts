import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Brain } from "../config/brain.ts";
import { claimBrain, knownBrain } from "../config/state-folder.ts";
import { openQueue, queueFile } from "../queue/open.ts";
import type { Store } from "../queue/store.ts";
import { isOwnersTerminal } from "../runtime/abilities/learning/lessons.ts";
import { realPathOf } from "../runtime/jobs/file-edits.ts";
import { Failure } from "../system/failure.ts";
import { tryLock } from "../system/lock.ts";
import { userPath } from "../system/paths.ts";
import { read as readHermes } from "./hermes/read.ts";
import { defaultHome as hermesHome } from "./hermes/settings.ts";
import { Home, isFolder, isWithin } from "./home.ts";
import { read as readOpenclaw } from "./openclaw/read.ts";
import { defaultHome as openclawHome } from "./openclaw/settings.ts";
import { type Plan, type Program, TITLES } from "./plan.ts";
import { chooseAssistant } from "./write/assistants.ts";
import { costOf } from "./write/cost.ts";
import { Draft } from "./write/draft.ts";
import { fillDraft, writeDraft } from "./write/write.ts";

const READERS = {
  openclaw: { read: readOpenclaw, defaultHome: openclawHome },
  hermes: { read: readHermes, defaultHome: hermesHome },
};

export interface Request {
  program: Program;
  path?: string;
  assistant?: string;
  dryRun?: boolean;
  followLinks?: boolean;
}

export type Report = ReturnType<typeof reportOf>;

/** Brings another program's home into the brain at `root`. */
export async function importInto(root: string, request: Request): Promise<Report> {
  if (!isOwnersTerminal()) throw new Failure("only an owner imports, and this command was started by a run");
  const home = openHome(request);
  const plan = READERS[request.program].read(home);
  requireApart(home, root);
  const draftFor = (brain: Brain, store: Store) =>
    filledDraft(new Draft(brain, store, plan, Date.now()), home, plan, request);
  if (request.dryRun) return withoutWriting(root, (brain, store) => reportOf(home, draftFor(brain, store), true));

  const brain = claimBrain(root);
  const store = openQueue(brain.stateDir);
  const lock = tryLock(join(brain.stateDir, "import.lock"));
  try {
    if (!lock) throw new Failure("another import into this brain is running; wait for it");
    const draft = draftFor(brain, store);
    await writeDraft(draft, store);
    return reportOf(home, draft, false);
  } finally {
    lock?.release();
    store.close();
  }
}

function openHome({ program, path, followLinks }: Request): Home {
  const folder = userPath(process.cwd(), path ?? READERS[program].defaultHome());
  if (isFolder(folder)) return new Home(folder, followLinks);
  throw new Failure(`there is no folder ${folder}; name ${TITLES[program]}'s home, as in bf import ${program} PATH`);
}

function filledDraft(draft: Draft, home: Home, plan: Plan, request: Request): Draft {
  fillDraft(draft, plan, chooseAssistant(draft.config, request.assistant));
  const written = [...draft.files.keys(), ...(draft.facts ? [draft.facts.path] : [])];
  for (const path of written) requireApart(home, join(draft.brain.root, path));
  return draft;
}

/** The brain may lie in the home, or link into it. */
function requireApart(home: Home, path: string): void {
  const real = realPathOf(path);
  if (!home.roots.some((folder) => isWithin(folder, real))) return;
  throw new Failure(`${path} is inside what is being imported, which must not change; keep the brain apart from it`);
}

/** A brain that has no queue yet is not given one: an empty one stands in. */
function withoutWriting<T>(root: string, look: (brain: Brain, store: Store) => T): T {
  const scratch = fs.mkdtempSync(join(tmpdir(), "bf-import-"));
  const brain = knownBrain(root) ?? { root, stateDir: scratch };
  const store = openQueue(fs.existsSync(queueFile(brain.stateDir)) ? brain.stateDir : scratch);
  try {
    return look(brain, store);
  } finally {
    store.close();
    fs.rmSync(scratch, { recursive: true });
  }
}

function reportOf(home: Home, draft: Draft, isDryRun: boolean) {
  const report = {
    from: draft.program,
    home: home.path,
    dry_run: isDryRun,
    imported: draft.arrivals,
    earlier: draft.earlier,
    left_out: [...draft.leftOut, ...home.leftOut],
    secrets: [...draft.secrets.keys()],
    monthly: costOf(draft),
    warnings: [...draft.warnings],
  };
  // A job's or a file's name may hold a secret.
  const clean = (_key: string, value: unknown) => (typeof value === "string" ? draft.withoutSecrets(value) : value);
  return JSON.parse(JSON.stringify(report, clean)) as typeof report;
}
