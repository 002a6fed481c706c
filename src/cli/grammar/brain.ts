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
  brain.option("--vault <path>", "the folder that holds Brain/; it needs no bf.yaml");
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
  return command.option("--agent <name>", "who the log names");
}

function defineTeaching(brain: Command): void {
  withAgentOption(brain.command("feedback"))
    .description("record a signal of your taste")
    .requiredOption("--topic <slug>", "what it is about, such as no-emoji")
    .addOption(choice("--signal <sign>", "whether you liked it or pushed back", ["positive", "negative"]))
    .addOption(choice("--sign <sign>", "", ["positive", "negative"]).hideHelp())
    .requiredOption("--principle <text>", "the rule that should follow, in one sentence")
    .option("--scope <name>", "where it applies, such as writing")
    .option("--source <link>", "where it was said; may be repeated", repeated)
    .option("--raw <text>", "your exact words")
    .addOption(new Option("--raw-file <file>", "a file that holds them").conflicts("raw"))
    .option("--date <time>", "when it was said (default: now)", vaultMoment)
    .option("--slug <slug>", "the end of its file's name (default: the topic)")
    .option("--force-confirmed", "make it a confirmed rule at once")
    .action(lazy(async () => (await feedback()).feedback));
  withAgentOption(namingARule(brain.command("apply-evidence [id]")))
    .description("record how a piece of work stood to a rule")
    .requiredOption("--artifact <link>", "the work")
    .addOption(choice("--result <result>", "how it stood", ["applied", "violated", "outdated"]).makeOptionMandatory())
    .addOption(choice("--outcome <outcome>", "how the work turned out", ["success", "failure", "unknown"]))
    .option("--note <text>", "a remark")
    .action(lazy(async () => (await rules()).applyEvidence));
  withAgentOption(namingARule(brain.command("reject [id]")))
    .description("retire a rule, and keep its topic from coming back")
    .option("--reason <text>", "why")
    .option("--yes", "even if it is pinned")
    .action(lazy(async () => (await rules()).reject));
  withAgentOption(namingARule(brain.command("pin [id]")))
    .description("keep a rule from retiring by itself")
    .action(lazy(async () => (await rules()).pin));
  withAgentOption(namingARule(brain.command("unpin [id]")))
    .description("let it retire again")
    .action(lazy(async () => (await rules()).unpin));
}

function defineInspection(brain: Command): void {
  const views = ["morning", "today", "daily", "weekly", "monthly", "digest", "operator"];
  const format = () => choice("--format <format>", "text or JSON, also when piped", ["markdown", "json"]);
  brain
    .command("brief")
    .description("show the rules, the open topics and recent changes")
    .addOption(choice("--view <view>", "how far back, and how much", views).default("morning"))
    .option("--date <time>", "the last day to cover", vaultMoment)
    .option("--since <time>", "where the changes start", vaultMoment)
    .option("--until <time>", "where they end", vaultMoment)
    .option("--lookback-days <n>", "how many days they cover", wholeNumber(1, 36_500))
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
    .description("name what is wrong in Brain/")
    .option("--strict", "fail on warnings too")
    .option("--repair", "list the fixes that need no judgement")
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
    .description("create Brain/")
    .action(lazy(async () => (await maintenance()).init));
  withAgentOption(brain.command("dream"))
    .description("turn signals into rules, and confirm or retire rules")
    .option("--now <time>", "the time to judge by", vaultMoment)
    .option("--dry-run", "say what would change")
    .action(lazy(async () => (await maintenance()).dream));
  brain
    .command("rollback [run-id]")
    .description("put Brain/ back as it was before a run")
    .addOption(new Option("--id <run-id>").hideHelp())
    .option("--list", "list the snapshots")
    .option("--yes", "do not ask")
    .option("--force-rollback", "also undo what changed after that run")
    .option("--dry-run", "say what would change")
    .action(lazy(async () => (await maintenance()).rollback));
  withAgentOption(brain.command("upgrade"))
    .description("bring _BRAIN.md, _brain.yaml and the views up to this release")
    .addOption(new Option("--apply", "write them, after a snapshot").conflicts(["dryRun", "check"]))
    .option("--yes", "do not ask")
    .option("--check", "exit 1 if anything is outdated")
    .option("--dry-run", "say what would change, as by default")
    .action(lazy(async () => (await maintenance()).upgrade));
}
