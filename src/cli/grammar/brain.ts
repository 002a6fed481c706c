import { type Command, Option } from "commander";
import { parseVaultTime } from "../../preferences/notes/fields.ts";
import { lazy, moment, repeated, wholeNumber } from "./parts.ts";

const feedback = () => import("../commands/brain/feedback.ts");
const rules = () => import("../commands/brain/rules.ts");
const inspection = () => import("../commands/brain/inspection.ts");
const maintenance = () => import("../commands/brain/maintenance.ts");

const choice = (flags: string, description: string, choices: string[]) =>
  new Option(flags, description).choices(choices);
const vaultMoment = (text: string) => parseVaultTime(text) ?? moment(text);

export function defineBrain(brain: Command): void {
  brain.option("--vault <path>", "the folder that contains Brain/; it needs no bf.yaml");
  defineTeaching(brain);
  defineInspection(brain);
  defineMaintenance(brain);
}

/** A rule is named by an argument, or by any of the flags that Open Second Brain uses. */
function namingARule(command: Command): Command {
  for (const flag of ["id", "pref", "preference", "pref-id"])
    command.addOption(new Option(`--${flag} <id>`).hideHelp());
  return command;
}

function withAgentOption(command: Command): Command {
  return command.option("--agent <name>", "the name to log this under");
}

function defineTeaching(brain: Command): void {
  withAgentOption(brain.command("feedback"))
    .description("say what you liked or disliked, so that it can become a rule")
    .requiredOption("--topic <slug>", "what it is about, such as no-emoji")
    .addOption(choice("--signal <sign>", "whether you liked it or pushed back", ["positive", "negative"]))
    .addOption(choice("--sign <sign>", "", ["positive", "negative"]).hideHelp())
    .requiredOption("--principle <text>", "the rule that should follow, in one sentence")
    .option("--scope <name>", "where it applies, such as writing")
    .option("--source <link>", "where it was said; may be repeated", repeated)
    .option("--raw <text>", "your exact words")
    .addOption(new Option("--raw-file <file>", "a file that contains them").conflicts("raw"))
    .option("--date <time>", "when it was said (default: now)", vaultMoment)
    .option("--slug <slug>", "the end of its file's name (default: the topic)")
    .option("--force-confirmed", "make it a confirmed rule at once")
    .action(lazy(async () => (await feedback()).feedback));
  withAgentOption(namingARule(brain.command("apply-evidence [id]")))
    .description("record that a piece of work followed a rule, or broke it")
    .requiredOption("--artifact <link>", "a path or link to that work")
    .addOption(
      choice("--result <result>", "what happened with the rule", [
        "applied",
        "violated",
        "outdated",
      ]).makeOptionMandatory(),
    )
    .addOption(choice("--outcome <outcome>", "how the work turned out", ["success", "failure", "unknown"]))
    .option("--note <text>", "a remark for the log")
    .action(lazy(async () => (await rules()).applyEvidence));
  withAgentOption(namingARule(brain.command("reject [id]")))
    .description("end a rule, and keep it from being learned again")
    .option("--reason <text>", "why you reject it")
    .option("--yes", "even if it is pinned")
    .action(lazy(async () => (await rules()).reject));
  withAgentOption(namingARule(brain.command("pin [id]")))
    .description("keep a rule, however rarely it is used")
    .action(lazy(async () => (await rules()).pin));
  withAgentOption(namingARule(brain.command("unpin [id]")))
    .description("let a pinned rule end again when it goes unused")
    .action(lazy(async () => (await rules()).unpin));
}

function defineInspection(brain: Command): void {
  const views = ["morning", "today", "daily", "weekly", "monthly", "digest", "operator"];
  const format = () => choice("--format <format>", "text or JSON, also when piped", ["markdown", "json"]);
  brain
    .command("brief")
    .description("show the rules, the topics that may become rules, and recent changes")
    .addOption(choice("--view <view>", "how far back, and how much", views).default("morning"))
    .option("--date <time>", "the last day to cover", vaultMoment)
    .option("--since <time>", "show changes from this time", vaultMoment)
    .option("--until <time>", "show changes up to this time", vaultMoment)
    .option("--lookback-days <n>", "show the changes of this many days", wholeNumber(1, 36_500))
    .option("--top-k <n>", "how many rules to show", wholeNumber(1))
    .option("--max-total-chars <n>", "how long the text may be", wholeNumber(1))
    .addOption(format())
    .action(lazy(async () => (await inspection()).brief));
  namingARule(brain.command("why [id]"))
    .description("show a rule, your words behind it, and where it was applied")
    .action(lazy(async () => (await inspection()).why));
  namingARule(brain.command("query [id]"))
    .description("look up a rule, a topic, or the log")
    .option("--topic <slug>", "all about this topic")
    .option("--since <time>", "the log since then", vaultMoment)
    .addOption(format())
    .action(lazy(async () => (await inspection()).query));
  brain
    .command("doctor")
    .description("check the files in Brain/ for mistakes")
    .option("--strict", "fail on warnings too")
    .option("--repair", "list the fixes that bf can safely make")
    .option("--apply", "with --repair, make them")
    .action(lazy(async () => (await inspection()).doctor));
  brain
    .command("export")
    .description("print the active rules")
    .addOption(choice("--format <format>", "in what form", ["json", "llms-txt"]).default("json"))
    .option("--out <file>", "write them to a file")
    .option("--force", "replace that file")
    .action(lazy(async () => (await inspection()).exportRules));
}

function defineMaintenance(brain: Command): void {
  brain
    .command("init")
    .description("create Brain/, the folder that contains the rules")
    .action(lazy(async () => (await maintenance()).init));
  withAgentOption(brain.command("dream"))
    .description("turn repeated feedback into rules, and confirm or end rules")
    .option("--now <time>", "act as if it were this time", vaultMoment)
    .option("--dry-run", "say what would change")
    .action(lazy(async () => (await maintenance()).dream));
  brain
    .command("rollback [run-id]")
    .description("undo a dream or an upgrade, by putting Brain/ back as it was")
    .addOption(new Option("--id <run-id>").hideHelp())
    .option("--list", "list the saved states that you can go back to")
    .option("--yes", "do not ask")
    .option("--force-rollback", "also undo what changed after that run")
    .option("--dry-run", "say what would change")
    .action(lazy(async () => (await maintenance()).rollback));
  withAgentOption(brain.command("upgrade"))
    .description("bring _BRAIN.md, _brain.yaml and the views up to this release")
    .addOption(new Option("--apply", "make the changes, after saving the present state").conflicts(["dryRun", "check"]))
    .option("--yes", "do not ask")
    .option("--check", "exit 1 if anything is outdated")
    .option("--dry-run", "say what would change, as by default")
    .action(lazy(async () => (await maintenance()).upgrade));
}
