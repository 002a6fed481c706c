import fs from "node:fs";
import { join } from "node:path";
import type { DreamReport } from "../../../preferences/dream/dream.ts";
import { dayOf } from "../../../preferences/notes/fields.ts";
import { hasVault, INBOX, SETTINGS_FILE, type Vault, vaultAt } from "../../../preferences/vault.ts";
import { loadProgress, saveProgress } from "../../../queue/progress.ts";
import { describe, Failure } from "../../../system/failure.ts";
import { listFolder } from "../../../system/files.ts";
import { parseJson } from "../../../system/json.ts";
import { MIB } from "../../../system/text.ts";
import { formatTime, HOUR } from "../../../system/time.ts";
import type { Needs } from "../../jobs/context.ts";
import { noteRecovery, tellOfFailure } from "../../outbox/failures.ts";
import { tellOfNewRules } from "../../outbox/notices.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "processes" | "report" | "problems" | "stopping">;

/** Runs `bf brain dream` when the vault has new input, and daily. It is a child, so that watch stays small. */
export class Dreamer {
  readonly #runtime: Dependencies;
  readonly #vault: Vault;
  #latest: Promise<void> = Promise.resolve();
  #failed?: { stamp: string; at: number };

  constructor(runtime: Dependencies) {
    this.#runtime = runtime;
    this.#vault = vaultAt(runtime.brain.root);
  }

  /** Resolves once all input so far has been dreamt about, or that has failed. Never rejects. */
  catchUp(): Promise<void> {
    this.#latest = this.#latest.then(() => this.#dreamIfDue());
    return this.#latest;
  }

  async #dreamIfDue(): Promise<void> {
    const { clock, problems, stopping } = this.#runtime;
    let stamp = "";
    try {
      if (stopping.aborted || !hasVault(this.#vault)) return problems.clear("dream", "");
      stamp = inputStamp(this.#vault, clock.now());
      const hasJustFailed = this.#failed?.stamp === stamp && Math.abs(clock.now() - this.#failed.at) < HOUR;
      if (hasJustFailed || loadProgress(this.#runtime.store, "dream", "")?.stamp === stamp) return;
      await this.#dream(stamp);
      noteRecovery(this.#runtime, "dream");
      problems.clear("dream", "");
    } catch (error) {
      this.#failed = { stamp, at: clock.now() };
      if (stopping.aborted) return;
      problems.raise("dream", "", describe(error));
      tellOfFailure(this.#runtime, "dream", describe(error));
    }
  }

  async #dream(stamp: string): Promise<void> {
    const { processes, clock, store, stopping, report } = this.#runtime;
    const now = clock.now();
    const argv = ["bf", "brain", "dream", "--json", "--vault", "{{brain}}", "--now", formatTime(now)];
    const command = {
      program: "dream",
      argv,
      window: { start: now, end: now },
      log: "brain.dream",
      state: "brain.dream",
    };
    const exit = await processes.run({ ...command, timeout: 600, maxBytes: 64 * MIB }, stopping);
    const json = parseJson(exit.stdout);
    if (exit.error || json.fault !== undefined) throw new Failure(`bf brain dream ${exit.error ?? "gave no report"}`);
    const { changed, run_id, new_unconfirmed, confirmed, retired } = json.value as DreamReport;
    tellOfNewRules(this.#runtime);
    store.commit((tx) => saveProgress(tx, "dream", "", { stamp }));
    if (changed) report({ event: "dream", run_id, new_unconfirmed, confirmed, retired: retired.map(({ id }) => id) });
  }
}

/** Changes with the day, the settings, the inbox, the rules and the latest logs. */
function inputStamp({ folder }: Vault, now: number): string {
  const today = dayOf(now);
  const logs = listFolder(join(folder, "log")).filter((name) => name.startsWith(today));
  const paths = [SETTINGS_FILE, INBOX, "preferences", "log", ...logs.map((name) => `log/${name}`)];
  const stats = paths.map((path) => fs.statSync(join(folder, path), { throwIfNoEntry: false }));
  return [today, ...stats.map((stat) => `${stat?.mtimeMs} ${stat?.size}`)].join();
}
