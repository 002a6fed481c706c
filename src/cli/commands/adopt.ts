import { findBrainRoot } from "../../config/brain.ts";
import { adoptNoState, adoptState } from "../../config/state-folder.ts";
import { acceptLoss } from "../../queue/loss.ts";
import { openQueue } from "../../queue/open.ts";
import { UsageFailure } from "../../system/failure.ts";
import { type GlobalOptions, print } from "../output.ts";

export function adopt(place: string | undefined, options: GlobalOptions & { none?: boolean }) {
  if (options.none && place !== undefined) throw new UsageFailure("give a place or --none, and not both");
  const root = findBrainRoot(options.brain);
  const { stateDir } = options.none ? adoptNoState(root) : adoptState(root, place);
  if (options.none) {
    const store = openQueue(stateDir);
    store.commit(acceptLoss);
    store.close();
  }
  print(options, { brain: root, state_dir: stateDir }, () => `This brain goes on with the queue in ${stateDir}`);
}
