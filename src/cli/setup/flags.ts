import { type Command, Option } from "commander";
import type { Question } from "../../channels/setup.ts";
import { UsageFailure } from "../../system/failure.ts";
import { rootCommand } from "../grammar/parts.ts";
import { flagOf, type Sources } from "./answers.ts";

/** A command whose flags depend on a kind, and so are parsed only once that kind's code is loaded. */
export function commandWithKinds(name: string): Command {
  return rootCommand(name).usage("KIND [options]").helpCommand(false);
}

/** Gives each question its flags, and gives the way to read them. */
export function defineQuestions(command: Command, questions: Question[]): Sources["given"] {
  for (const question of questions) defineQuestion(command, question);
  return (flag) => command.getOptionValue(new Option(flag).attributeName());
}

function defineQuestion(command: Command, { key, label, secret, optional }: Question): void {
  const flag = flagOf(key);
  if (!secret) return void command.option(`${flag} <value>`, label);
  command.option(`${flag}-env <variable>`, `a variable that contains ${label} (default: a prompt, or standard input)`);
  if (optional) command.option(flagOf(`with_${key}`), `ask for ${label}`);
  command.addOption(new Option(`${flag} [value]`).hideHelp()).on(`option:${flag.slice(2)}`, () => {
    throw new UsageFailure(`a secret in a flag shows in ps and in history; use ${flag}-env VARIABLE or standard input`);
  });
}
