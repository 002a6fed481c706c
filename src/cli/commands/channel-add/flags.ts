import { Command, Option } from "commander";
import { builtIn } from "../../../channels/built-in.ts";
import type { Question, Setup } from "../../../channels/setup.ts";
import { listens, PROVIDER_KINDS, type ProviderKind, providers } from "../../../config/providers.ts";
import { UsageFailure } from "../../../system/failure.ts";
import { repeated } from "../../grammar/parts.ts";
import { type GlobalOptions, printError } from "../../output.ts";
import { writeOut } from "../../streams.ts";
import { add } from "./add.ts";
import { flagOf } from "./answers.ts";

/** The flags depend on the kind, so they are parsed here, once its code is loaded. */
export async function parseAndAdd(words: string[], global: GlobalOptions): Promise<void> {
  const program = new Command("bf channel add")
    .usage("KIND [options]")
    .helpCommand(false)
    .configureOutput({ writeOut, outputError: (text) => printError(text.replace(/^error: /, "")) })
    .exitOverride();
  for (const kind of PROVIDER_KINDS) {
    const command = program.command(kind).summary(listens(kind) ? "talk both ways" : "get posts");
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
  if (listens(kind)) command.option("--allow <sender>", "an owner, in place of pairing", repeated);
  if ("api_url" in providers[kind].shape) command.option("--api-url <url>", "a self-hosted server");
  for (const question of setup.questions) defineQuestion(command, question);

  const given = (flag: string) => command.getOptionValue(new Option(flag).attributeName());
  command.action(({ name, assistant, allow = [], apiUrl }) =>
    add({ ...global, kind, setup, name, assistant, allow, apiUrl, given }),
  );
}

function defineQuestion(command: Command, { key, label, secret, optional }: Question): void {
  const flag = flagOf(key);
  if (!secret) return void command.option(`${flag} <value>`, label);
  command.option(`${flag}-env <variable>`, `a variable that holds ${label} (default: a prompt, or standard input)`);
  if (optional) command.option(flagOf(`with_${key}`), `ask for ${label}`);
  command.addOption(new Option(`${flag} [value]`).hideHelp()).on(`option:${flag.slice(2)}`, () => {
    throw new UsageFailure(`a secret in a flag shows in ps and in history; use ${flag}-env VARIABLE or standard input`);
  });
}
