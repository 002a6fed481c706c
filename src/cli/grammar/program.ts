import { type Command, Option } from "commander";
import { lazy, wholeNumber } from "./parts.ts";

const commands = () => import("../commands/program.ts");

export function defineProgramVerbs(program: Command): void {
  program
    .command("list")
    .description("list the programs, and which are running")
    .action(lazy(async () => (await commands()).list));
  program
    .command("run <name-or-file> [args...]")
    .description("run a program here, or any script that imports brainframe")
    .addOption(new Option("--detached").hideHelp())
    .action(lazy(async () => (await commands()).run));
  program
    .command("start <name>")
    .description("start a program in the background, and leave it running")
    .action(lazy(async () => (await commands()).start));
  program
    .command("stop <name>")
    .description("end a running program")
    .action(lazy(async () => (await commands()).stop));
  program
    .command("logs <name>")
    .description("show what a program printed")
    .option("--lines <n>", "how many of the last lines", wholeNumber(1), 100)
    .action(lazy(async () => (await commands()).logs));
  program
    .command("trace <job>")
    .description("show what each hook of a run did, and how long it took")
    .action(lazy(async () => (await commands()).trace));
  program.command("host <name>", { hidden: true }).action(lazy(async () => (await commands()).host));
}
