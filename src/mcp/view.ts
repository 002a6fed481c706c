import * as z from "zod";
import { askBridge } from "../harnesses/bridge.ts";
import { mayNameAttachment, type View } from "../records/view.ts";
import { currentJob } from "../system/current-job.ts";
import { Failure } from "../system/failure.ts";

const paths = z.array(z.string());

/** Seeing everything is said in so many words, so that no other answer can pass for it. */
const answerSchema = z.union([
  z.literal("everything"),
  z.object({ space: z.string(), ids: z.array(z.string()), hidden: paths, attachments: paths }),
]);

/** What this call may see. It is asked for each, since a warm process serves one turn after another. */
export async function askView(root: string, ref = ""): Promise<View | undefined> {
  if (!process.env.BF_BRIDGE) return refuseUnknownRun(root);
  return parseView(await askBridge({ kind: "view", withFiles: mayNameAttachment(ref) }));
}

export function parseView(given: unknown): View | undefined {
  const answer = answerSchema.parse(given);
  return answer === "everything" ? undefined : answer;
}

/** A plain `command` has no bridge. */
async function refuseUnknownRun(root: string): Promise<undefined> {
  if (!currentJob()) return undefined;
  const { inspectConfig, readConfigText } = await import("../config/load.ts");
  const text = readConfigText(root);
  const hasPeople = inspectConfig(text).config?.people.size ?? text.includes("people");
  if (hasPeople) throw new Failure("bf cannot tell whom this run serves; in a brain with people, use a harness");
}
