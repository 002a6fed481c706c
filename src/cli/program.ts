import { Argument, type Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { builtIn } from "../channels/built-in.ts";
import { BRIDGE_DEADLINE } from "../config/own-tools.ts";
import { builtInSensors } from "../sensors/built-in.ts";
import { defineBrain } from "./grammar/brain.ts";
import { lazy, moment, repeated, rootCommand, wholeNumber } from "./grammar/parts.ts";
import { defineProgramVerbs } from "./grammar/program.ts";

// Only the shape of the command line is here. Each command's code loads when that command runs.

const FIRST_STEPS = `
New here? Run bf init ~/brain. It sets up an assistant in that folder, which is
called its brain. To see a command's options, run bf COMMAND --help.`;

export function defineCommandLine(): Command {
  const bf = rootCommand("bf")
    .description("Turns the agent CLI that you already have into an always-on assistant.")
    .version(manifest.version, "--version")
    .option("--brain <path>", "the assistant's folder (default: BF_BRAIN, or the one that you are in)")
    .option("--json", "print JSON, as bf also does when its output is piped")
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .addHelpText("after", FIRST_STEPS);
  defineSetup(bf.commandsGroup("Set up:"));
  defineRunning(bf.commandsGroup("Use it:"));
  defineInspection(bf.commandsGroup("See what it is doing:"));
  defineReading(bf.commandsGroup("See what it knows:"));
  const brain = bf.command("brain").description("see and change the rules that it has learned from you");
  // Its many verbs take a millisecond to define, which other commands need not spend.
  if (process.argv.includes("brain")) defineBrain(brain);
  defineMoving(bf.commandsGroup("Back up and move:"));
  defineBuilding(bf.commandsGroup("Build on it:"));
  defineHidden(bf);
  bf.commandsGroup("Help:").helpCommand("help [command]", "show the options of a command");
  return bf;
}

function defineSetup(bf: Command): void {
  bf.command("init [path]")
    .summary("set up an assistant, step by step")
    .description(
      "Set up an assistant in a folder, which is called its brain. On a terminal this asks a few questions, and each flag answers one in advance.",
    )
    .option("--name <name>", "the brain's name (default: the folder's)")
    .option(
      "--harness <harness>",
      "the agent CLI that it uses: claude, codex, pi, gemini or opencode (default: one that is installed)",
    )
    .option("--sandbox", "stop if the sandbox does not work here")
    .option("--no-sandbox", "do without the sandbox, and approve each command")
    .option("--timezone <zone>", "a city, or a name such as Europe/Paris")
    .addOption(new Option("--channel <kind>", "the app to connect").choices(["telegram", "slack", "discord", "email"]))
    .option("--no-channel", "connect no app")
    .option("--api-url <url>", "that app's server, if you host it yourself")
    .option("--hello", "end with a first message to the model")
    .option("--no-hello", "send nothing to the model")
    .option("--service", "keep it running in the background")
    .option("--no-service", "install no background service")
    .option("-y, --yes", "ask nothing, and only create the files")
    .action(lazy(async () => (await import("./commands/init.ts")).init));
  bf.command("demo")
    .description("show a made-up conversation, with no account and at no cost")
    .option("--web", "then serve the web console, as it always does on a terminal")
    .action(lazy(async () => (await import("./commands/demo.ts")).demo));
  defineChannel(bf.command("channel").description("connect your phone, or add a person"));
  bf.command("sensor")
    .description("let it read your calendar, mail, feeds or commits")
    .command("add [kind...]")
    .description(`set up one of: ${Object.keys(builtInSensors).join(", ")}`)
    .helpOption(false)
    .allowUnknownOption()
    .action(lazy(async () => (await import("./commands/sensor-add/flags.ts")).parseAndAdd));
  bf.command("import")
    .description("move in from OpenClaw or Hermes")
    .addArgument(
      new Argument("<from>", "where your persona, memory, skills, schedules and channels come from").choices([
        "openclaw",
        "hermes",
      ]),
    )
    .argument("[path]", "that program's folder (default: where it usually is)")
    .option("--dry-run", "say what would come, and change nothing")
    .option("--follow-links", "also follow links that lead out of that folder")
    .option("--assistant <name>", "the assistant that gets it all, if you have several")
    .action(lazy(async () => (await import("./commands/import.ts")).importHome));
  bf.command("validate")
    .description("check your settings in bf.yaml for mistakes")
    .action(lazy(async () => (await import("./commands/validate.ts")).validate));
  bf.command("doctor")
    .description("test the agent CLI, sandbox, channels and service, at no cost")
    .action(lazy(async () => (await import("./commands/doctor.ts")).doctor));
}

function defineChannel(channel: Command): void {
  const kinds = Object.keys(builtIn);
  channel
    .command("add [kind...]")
    .description(`connect ${kinds.slice(0, -1).join(", ")} or ${kinds.at(-1)}`)
    .helpOption(false)
    .allowUnknownOption()
    .action(lazy(async () => (await import("./commands/channel-add/flags.ts")).parseAndAdd));
  channel
    .command("pair <person>")
    .description("let another person write to it; they send a code to prove who they are")
    .option("--channel <name>", "where they will write, if there are several")
    .option("--owner", "let them approve actions and teach it, as you can")
    .option("--me <name>", "your own name, if nobody is listed yet", "owner")
    .action(lazy(async () => (await import("./commands/channel-pair.ts")).pair));
  channel
    .command("send <name>")
    .description("send a message of your own through a channel")
    .requiredOption("--stdin", "read it from standard input, as text or as JSON {text, conversation, reply_to, id}")
    .action(lazy(async () => (await import("./commands/channel.ts")).send));
  channel
    .command("read <name>")
    .description("list the messages that came in a span of time, and answer none")
    .requiredOption("--since <time>", "from this time, such as 2h or yesterday", moment)
    .option("--until <time>", "up to this time (default: now)", moment)
    .action(lazy(async () => (await import("./commands/channel.ts")).read));
}

function defineRunning(bf: Command): void {
  bf.command("chat [id]")
    .description("talk to your assistant here, or go on with an earlier chat")
    .option("--assistant <name>", "the assistant to talk to, if you have several")
    .option("--chat <id>", "the chat to go on with")
    .addOption(new Option("--stdin", "send one message, from standard input").conflicts("list"))
    .option("--list", "list the conversations, or with an id show one")
    .option("--limit <n>", "how many to list", wholeNumber(1), 50)
    .action(lazy(async () => (await import("./commands/chat.ts")).chat));
  defineService(bf.command("service").description("keep it running in the background"));
  withSelectors(bf.command("watch"))
    .description("keep it running in this terminal")
    .addOption(webOption({ lowestPort: 0 }))
    .option("--plain", "print a plain line for each event, in place of the dashboard or JSON")
    .action(lazy(async () => (await import("./commands/watch.ts")).watch));
  bf.command("run <name>")
    .description("run an assistant once, or one of your scripts under routines")
    .option("--stdin", "read its input from standard input")
    .option("--dry-run", "save and send nothing; the model is still called")
    .action(lazy(async () => (await import("./commands/run.ts")).run));
  withSelectors(bf.command("update"))
    .description("do the work that is due now, then exit, as from cron")
    .option("--dry-run", "list what is due, and run nothing")
    .action(lazy(async () => (await import("./commands/update.ts")).update));
  bf.command("collect <sensor>")
    .description("have a sensor look for news now")
    .option("--since <time>", "collect from this time (default: where it left off)", moment)
    .option("--until <time>", "collect up to this time (default: now)", moment)
    .option("--dry-run", "run the sensor, but store nothing")
    .option("--allow-removal", "accept a run that removes most records")
    .action(lazy(async () => (await import("./commands/collect.ts")).collect));
}

function defineMoving(bf: Command): void {
  bf.command("backup [file]")
    .description("save what Git leaves out: chats, work, records and attachments")
    .action(lazy(async () => (await import("./commands/backup.ts")).backup));
  bf.command("restore <file>")
    .description("put a backup back")
    .action(lazy(async () => (await import("./commands/backup.ts")).restore));
  bf.command("adopt [place]")
    .description("go on with the chats and work of a brain that was elsewhere")
    .option("--none", "start over, without any earlier chats and work")
    .action(lazy(async () => (await import("./commands/adopt.ts")).adopt));
}

function defineBuilding(bf: Command): void {
  const program = bf.command("program").description("run and inspect your own TypeScript programs");
  if (process.argv.includes("program")) defineProgramVerbs(program);
  withWorkerOptions(bf.command("worker"))
    .description("run the agent CLI here for a brain on another machine")
    .requiredOption("--pool <name>", "the group of workers to join, as runs_on names it in bf.yaml")
    .action(lazy(async () => (await import("./commands/worker.ts")).worker));
  bf.command("schema")
    .description("print the JSON Schema of bf.yaml, or of an assistant's reply")
    .addOption(new Option("--kind <kind>", "what it describes").choices(["brain", "assistant-reply"]))
    .option("--assistant <name>", "describe the reply of this assistant")
    .action(lazy(async () => (await import("./commands/schema.ts")).schema));
}

/** The processes that `bf` starts for its own work. */
function defineHidden(bf: Command): void {
  bf.command("bridge", { hidden: true })
    .option("--deadline <seconds>", "", wholeNumber(1), BRIDGE_DEADLINE)
    .action(lazy(async () => (await import("./commands/bridge.ts")).bridge));
  bf.command("gated-mcp", { hidden: true }).action(lazy(async () => (await import("./commands/mcp.ts")).gatedMcp));
  bf.command("read-for-worker", { hidden: true }).action(
    lazy(async () => (await import("./commands/read-for-worker.ts")).readForWorker),
  );
  bf.command("read-for-console", { hidden: true }).action(
    lazy(async () => (await import("./commands/read-for-console.ts")).readForConsole),
  );
  bf.command("run-sensor", { hidden: true }).action(
    lazy(async () => (await import("./commands/run-sensor.ts")).runSensor),
  );
}

/** Port 0 is any free one, which would give a service a new address at every start. */
function webOption({ lowestPort }: { lowestPort: number }): Option {
  const option = new Option("--web [port]", "also serve the web console, to this machine only");
  return option.preset("7420").argParser(wholeNumber(lowestPort, 65_535));
}

function withWorkerOptions(command: Command): Command {
  return command
    .option("--allow <program>", "a program that the worker may start, such as claude; repeat it for more", repeated)
    .option("--concurrency <n>", "how many answers the worker works on at once (default: 1)", wholeNumber(1, 1000))
    .option("--name <name>", "the worker's name within its pool (default: the machine's)");
}

function defineService(service: Command): void {
  const kind = new Option("--kind <kind>", "the service manager").choices(["systemd", "launchd"]);
  service.addOption(kind.default(process.platform === "darwin" ? "launchd" : "systemd"));
  withWorkerOptions(service.option("--pool <name>", "keep bf worker running for this pool, in place of bf watch"));
  service
    .command("install")
    .description("start bf watch in the background, now and at every login")
    .addOption(webOption({ lowestPort: 1 }))
    .option("--env <name>", "also give the service this variable of your shell; may be repeated", repeated)
    .action(lazy(async () => (await import("./commands/service.ts")).install));
  service
    .command("uninstall")
    .description("stop the service and remove it")
    .action(lazy(async () => (await import("./commands/service.ts")).uninstall));
  service
    .command("print")
    .description("show the file that install would write")
    .addOption(webOption({ lowestPort: 1 }))
    .action(lazy(async () => (await import("./commands/service.ts")).printUnit));
}

function defineInspection(bf: Command): void {
  bf.command("status")
    .description("say whether anything needs you, and what to do about it")
    .option("--check", "exit 1 unless all is well")
    .action(lazy(async () => (await import("./commands/status.ts")).status));
  bf.command("queue [id]")
    .description("list its work and open questions; retry, cancel or answer one")
    .option("--limit <n>", "how many of each to list", wholeNumber(1), 50)
    .addOption(new Option("--retry", "try that item again, with the settings as they are now").conflicts("cancel"))
    .option("--cancel", "give it up")
    .option("--allow", "allow what the assistant asks to do, this once")
    .option("--always", "allow it from now on")
    .option("--deny", "refuse it")
    .option("--answer <text>", "answer its question in words, or by a choice's number")
    .action(lazy(async () => (await import("./commands/queue.ts")).queue));
  bf.command("agenda")
    .description("list the schedules and reminders that are coming")
    .option("--from <time>", "where to start (default: now)", moment)
    .option("--days <n>", "how many days to cover", wholeNumber(1, 3660), 7)
    .option("--drop <id>", "remove a schedule that you set in a chat")
    .action(lazy(async () => (await import("./commands/agenda.ts")).agenda));
}

function defineReading(bf: Command): void {
  const scope = ["--scope <scope>", "only this folder, sensor's records or period, such as notes or 7d"] as const;
  const offset = ["--offset <n>", "where to go on from, as the last page said", wholeNumber(0), 0] as const;
  bf.command("read [ref]")
    .description("show a note, a record, a folder, or a period such as today")
    .option(...offset)
    .action(lazy(async () => (await import("./commands/read.ts")).read));
  bf.command("search <query...>")
    .description("find notes and records, by keywords or a question")
    .allowUnknownOption()
    .option(...scope)
    .option("--limit <n>", "how many to show", wholeNumber(1, 100), 10)
    .option(...offset)
    .action(lazy(async () => (await import("./commands/search.ts")).search));
  bf.command("export")
    .description("list every record and note, as JSON Lines")
    .addOption(new Option("--kind <kind>", "what to list").choices(["items"]).default("items"))
    .option(...scope)
    .action(lazy(async () => (await import("./commands/export.ts")).exportItems));
  bf.command("mcp")
    .description("let another agent use this brain, as an MCP server")
    .option("--vault <path>", "serve this folder, which needs no bf.yaml")
    .option("--read-only", "offer only search and read, and not the tools for learned rules")
    .action(lazy(async () => (await import("./commands/mcp.ts")).mcp));
}

function withSelectors(command: Command): Command {
  for (const kind of ["sensor", "routine", "assistant"]) {
    command.option(`--${kind} <name>`, `only this ${kind}; may be repeated`, repeated);
  }
  return command;
}
