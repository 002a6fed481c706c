import { dirname } from "node:path";
import { Failure } from "../system/failure.ts";
import { type OpenedFile, openExactly, withPathInFailure } from "../system/opened-file.ts";
import type { DrivenTurn } from "./driver.ts";
import { standingOfRead } from "./gate.ts";
import { hasParentSegment, NO_PARENT_SEGMENT, pathFrom, realPath } from "./path-rules.ts";
import { anyContains } from "./sandbox/folders.ts";
import { privatePaths } from "./sandbox/openings.ts";
import { refusalOf } from "./sandbox/policy.ts";
import { isInScratch } from "./scratch.ts";

/** Opens a file that the turn's model may read without asking. Rejects with a Failure in words for the model. */
export function openForTurn(turn: DrivenTurn, given: string): Promise<OpenedFile> {
  return withPathInFailure(given, async () => {
    if (hasParentSegment(given)) throw new Failure(NO_PARENT_SEGMENT);
    const path = realPath(pathFrom(turn.folder, given));
    const refusal = await refusalToRead(turn, path);
    if (refusal) throw new Failure(refusal);
    return openExactly(path);
  });
}

async function refusalToRead(turn: DrivenTurn, path: string): Promise<string | undefined> {
  const { sandbox, brain, folder, agent } = turn;
  const isPrivate = sandbox ? anyContains([dirname(brain.stateDir)], path) : holdsSecrets(turn, path);
  if (isPrivate) return `${path} is private. If it is the copy of a file that was sent, name the original.`;
  const standing = await standingOfRead(turn, path);
  if (standing === "asked") return `Reading ${path} needs the owner's approval, so this tool cannot take it.`;
  if (sandbox) return refusalOf(sandbox, { access: "read", path });
  if (standing === "unnamed") return `You may not read ${path}. The owner can add Read to tools in bf.yaml.`;
  const isOutside = agent.harness === "codex" && !anyContains([brain.root, folder], path);
  return isOutside ? `You may not read ${path}, which is outside the brain and your working folder.` : undefined;
}

function holdsSecrets({ brain }: DrivenTurn, path: string): boolean {
  return anyContains([...privatePaths(brain), "/proc"], path) || isInScratch(path);
}
