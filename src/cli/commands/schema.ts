import { findBrainRoot } from "../../config/brain.ts";
import { declared, loadConfig } from "../../config/load.ts";
import { configJsonSchema } from "../../config/schema.ts";
import { replyFormat } from "../../runtime/abilities/reply.ts";
import { UsageFailure } from "../../system/failure.ts";
import { type GlobalOptions, print } from "../output.ts";

interface Options extends GlobalOptions {
  kind?: "brain" | "assistant-reply";
  assistant?: string;
}

export function schema(options: Options) {
  print(options, chosenSchema(options), (value) => JSON.stringify(value, null, 2));
}

function chosenSchema({ kind, assistant, brain }: Options): object {
  if (assistant === undefined) return kind === "assistant-reply" ? replyFormat({}).schema : configJsonSchema();
  if (kind === "brain") throw new UsageFailure("--assistant goes with --kind assistant-reply");
  const { assistants } = loadConfig(findBrainRoot(brain));
  return replyFormat(declared(assistants, "assistant", assistant)).schema;
}
