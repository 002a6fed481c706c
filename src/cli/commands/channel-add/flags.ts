import type { Command } from "commander";
import { builtIn } from "../../../channels/built-in.ts";
import type { Setup } from "../../../channels/setup.ts";
import { listens, PROVIDER_KINDS, type ProviderKind, providers } from "../../../config/providers.ts";
import { repeated } from "../../grammar/parts.ts";
import type { GlobalOptions } from "../../output.ts";
import { commandWithKinds, defineQuestions } from "../../setup/flags.ts";
import { add } from "./add.ts";

export async function parseAndAdd(words: string[], global: GlobalOptions): Promise<void> {
  const program = commandWithKinds("bf channel add");
  for (const kind of PROVIDER_KINDS) {
    const command = program
      .command(kind)
      .summary(listens(kind) ? "write to your assistant, and get its answers" : "only get messages from it");
    if (kind !== words[0]) continue;
    const { provider } = await builtIn[kind]();
    defineKind(command, kind, (await provider.loadSetup()).setup, global);
  }
  await program.parseAsync(words, { from: "user" });
}

function defineKind(command: Command, kind: ProviderKind, setup: Setup, global: GlobalOptions): void {
  command
    .description(setup.guide)
    .option("--name <name>", "the channel's name in bf.yaml", kind)
    .option("--assistant <name>", "the assistant to connect it to (default: the only one)");
  if (listens(kind))
    command.option("--allow <sender>", "your id there, in place of sending a code; may be repeated", repeated);
  if ("api_url" in providers[kind].shape) command.option("--api-url <url>", "its server, if you host that yourself");
  const given = defineQuestions(command, setup.questions);
  command.action(({ name, assistant, allow = [], apiUrl }) =>
    add({ ...global, kind, setup, name, assistant, allow, apiUrl, given }),
  );
}
