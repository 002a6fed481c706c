import type { Feedback } from "../../../preferences/feedback.ts";
import type { Sign } from "../../../preferences/notes/signal.ts";
import { giveFeedback } from "../../../runtime/abilities/learning/brain-writes.ts";
import { describe, Failure } from "../../../system/failure.ts";
import { readBounded } from "../../../system/files.ts";
import { decodeDocument, MIB } from "../../../system/text.ts";
import { actorOf, printWithWarnings, required, type VaultOptions, vaultOf } from "./vault.ts";

interface Options extends VaultOptions, Pick<Feedback, "topic" | "principle" | "scope" | "source" | "raw" | "slug"> {
  signal?: Sign;
  sign?: Sign;
  rawFile?: string;
  date?: number;
  forceConfirmed?: boolean;
}

export async function feedback(options: Options) {
  const { topic, principle, scope, source, slug, date: time, forceConfirmed: isConfirmed } = options;
  const sign = required("--signal", options.signal, options.sign);
  const raw = options.rawFile === undefined ? options.raw : readRaw(options.rawFile);
  const { agent } = actorOf(options);
  const result = await giveFeedback(vaultOf(options), {
    topic,
    sign,
    principle,
    agent,
    scope,
    source,
    raw,
    slug,
    time,
    isConfirmed,
  });
  printWithWarnings(options, result, ({ signal_path, preference_id }) =>
    preference_id ? `${preference_id} is a confirmed rule.` : `Saved ${signal_path}.`,
  );
}

function readRaw(file: string): string {
  try {
    return decodeDocument(readBounded(file, MIB));
  } catch (error) {
    throw new Failure(`--raw-file: ${describe(error)}`);
  }
}
