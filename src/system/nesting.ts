import { Failure } from "./failure.ts";

const DEEPEST_CALL = 4;

/** How many runs stand above this process. Each child of a run is told one more than its parent. */
export function ownDepth(): number {
  return Number(process.env.BF_DEPTH) || 0;
}

/** Refuses to start work from too deep inside other runs, as when a harness keeps calling `bf run`. */
export function requireDepthWithinLimit(depth = ownDepth()): void {
  if (depth <= DEEPEST_CALL) return;
  throw new Failure(`calls are nested more than ${DEEPEST_CALL} deep; is a hook or a harness calling itself?`);
}
