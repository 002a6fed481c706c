import { Argument, Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { builtIn } from "../channels/built-in.ts";
import { BRIDGE_DEADLINE } from "../config/own-tools.ts";
import { builtInSensors } from "../sensors/built-in.ts";
import { defineBrain } from "./grammar/brain.ts";
import { lazy, moment, repeated, wholeNumber } from "./grammar/parts.ts";
import { defineProgramVerbs } from "./grammar/program.ts";
import { printError } from "./output.ts";
import { writeOut } from "./streams.ts";

// Only the shape of the command line is here. Each command's code loads when that command runs.

export function defineCommandLine(): Command {
  const bf = new Command("bf")
    .description("Turns the agent CLI that you already have into an always-on assistant.")
    .version(manifest.version, "--version")
    .option("--brain <path>", "the brain's folder (default: BF_BRAIN, else the nearest bf.yaml upward)")
    .option("--json", "print JSON, as when piped")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut, outputError: (text) => printError(text.replace(/^error: /, "")) })
    .exitOverride();
  defineSetup(bf.commandsGroup("Set up:"));
  defineRunning(bf.commandsGroup("Run:"));
  defineService(bf.command("service").description("keep watch, or a worker, running in the background"));
  defineInspection(bf.commandsGroup("Look and steer:"));
  defineReading(bf.commandsGroup("Read:"));
  const brain = bf.commandsGroup("Learn:").command("brain").description("teach, inspect and undo preferences");
  // Its many verbs take a millisecond to define, which other commands need not spend.
  if (process.argv.includes("brain")) defineBrain(brain);
  return bf;
}

function defineSetup(bf: Command): void {
  bf.command("demo")
    .description("show a message being answered, with a stand-in for the harness")
    .option("--web", "end with the console running, as it does on a terminal")
    .action(lazy(async () => (await import("./commands/demo.ts")).demo));
  bf.command("init [path]")
    .summary("set up an assistant in a folder, which is called its brain")
    .description("Set up an assistant. On a terminal this asks a few questions, and a flag answers one in advance.")
    .option("--name <name>", "the brain's name (default: the folder's)")
    .option("--harness <harness>", "claude, codex, pi, gemini or opencode (default: the first that is installed)")
    .option("--sandbox", "stop if the sandbox does not work here")
    .option("--no-sandbox", "do without the sandbox, and approve each command")
    .option("--timezone <zone>", "a city, or a name such as Europe/Paris")
    .addOption(new Option("--channel <kind>", "the app to connect").choices(["telegram", "slack", "discord", "email"]))
    .option("--no-channel", "connect none")
    .option("--api-url <url>", "that app's server, if you host it yourself")
    .option("--hello", "end with a first message to the model")
    .option("--no-hello", "send nothing to the model")
    .option("--service", "keep it running in the background")
    .option("--no-service", "do not")
    .option("-y, --yes", "ask nothing, and only create the files")
    .action(lazy(async () => (await import("./commands/init.ts")).init));
  bf.command("import")
    .description("bring over the persona, memory, skills, schedules and channels of another assistant")
    .addArgument(new Argument("<from>", "the other program").choices(["openclaw", "hermes"]))
    .argument("[path]", "its home (default: where it usually is)")
    .option("--dry-run", "say what would come, and change nothing")
    .option("--follow-links", "also take what links in the home lead to outside it")
    .option("--assistant <name>", "who gets it, if there are several")
    .action(lazy(async () => (await import("./commands/import.ts")).importHome));
  bf.command("validate")
    .description("check bf.yaml and the files that it names")
    .action(lazy(async () => (await import("./commands/validate.ts")).validate));
  bf.command("doctor")
    .description("try the harness, its sandbox, the channels and the service, at no cost")
    .action(lazy(async () => (await import("./commands/doctor.ts")).doctor));
  bf.command("schema")
    .description("print a JSON Schema")
    .addOption(new Option("--kind <kind>", "what it describes").choices(["brain", "assistant-reply"]))
    .option("--assistant <name>", "the reply of this assistant")
    .action(lazy(async () => (await import("./commands/schema.ts")).schema));
}

function defineRunning(bf: Command): void {
  bf.command("run <name>")
    .description("run an assistant or a routine once")
    .option("--stdin", "read its input from standard input")
    .option("--dry-run", "run the harness, but record and deliver nothing")
    .action(lazy(async () => (await import("./commands/run.ts")).run));
  bf.command("chat [id]")
    .description("talk to the chat program, or go on with an earlier chat")
    .option("--assistant <name>", "talk to this assistant instead")
    .option("--chat <id>", "the chat to go on with")
    .addOption(new Option("--stdin", "send one message, from standard input").conflicts("list"))
    .option("--list", "list the conversations, or with an id show one")
    .option("--limit <n>", "how many to list", wholeNumber(1), 50)
    .action(lazy(async () => (await import("./commands/chat.ts")).chat));
  const program = bf.command("program").description("run, stop and inspect programs");
  if (process.argv.includes("program")) defineProgramVerbs(program);
  bf.command("bridge", { hidden: true })
    .option("--deadline <seconds>", "", wholeNumber(1), BRIDGE_DEADLINE)
    .action(lazy(async () => (await import("./commands/bridge.ts")).bridge));
  bf.command("gated-mcp", { hidden: true }).action(lazy(async () => (await import("./commands/mcp.ts")).gatedMcp));
  withSelectors(bf.command("watch"))
    .description("keep everything running")
    .addOption(webOption({ lowestPort: 0 }))
    .option("--plain", "print a line in words for each event, in place of the dashboard or JSON")
    .action(lazy(async () => (await import("./commands/watch.ts")).watch));
  withSelectors(bf.command("update"))
    .description("do what is due, then exit")
    .option("--dry-run", "list what is due, and run nothing")
    .action(lazy(async () => (await import("./commands/update.ts")).update));
  withWorkerOptions(bf.command("worker"))
    .description("run the turns that a brain on another machine hands out")
    .requiredOption("--pool <name>", "what that brain's runs_on calls it")
    .action(lazy(async () => (await import("./commands/worker.ts")).worker));
  bf.command("read-for-worker", { hidden: true }).action(
    lazy(async () => (await import("./commands/read-for-worker.ts")).readForWorker),
  );
  bf.command("read-for-console", { hidden: true }).action(
    lazy(async () => (await import("./commands/read-for-console.ts")).readForConsole),
  );
  bf.command("collect <sensor>")
    .description("run a sensor once, and store its records")
    .option("--since <time>", "the window's start (default: where it left off)", moment)
    .option("--until <time>", "the window's end (default: now)", moment)
    .option("--dry-run", "run the sensor, but store nothing")
    .option("--allow-removal", "accept a run that removes most records")
    .action(lazy(async () => (await import("./commands/collect.ts")).collect));
  bf.command("sensor")
    .description("add a built-in sensor")
    .command("add [kind...]")
    .description(`set up one of: ${Object.keys(builtInSensors).join(", ")}`)
    .helpOption(false)
    .allowUnknownOption()
    .action(lazy(async () => (await import("./commands/sensor-add/flags.ts")).parseAndAdd));
  bf.command("run-sensor", { hidden: true }).action(
    lazy(async () => (await import("./commands/run-sensor.ts")).runSensor),
  );

  const kinds = Object.keys(builtIn);
  const channel = bf.command("channel").description("add a channel, or use one by hand");
  channel
    .command("add [kind...]")
    .description(`connect ${kinds.slice(0, -1).join(", ")} or ${kinds.at(-1)}`)
    .helpOption(false)
    .allowUnknownOption()
    .action(lazy(async () => (await import("./commands/channel-add/flags.ts")).parseAndAdd));
  channel
    .command("pair <person>")
    .description("add a person, who sends a code")
    .option("--channel <name>", "where they will write, if there are several")
    .option("--owner", "make them an owner")
    .option("--me <name>", "your own name, if nobody is listed yet", "owner")
    .action(lazy(async () => (await import("./commands/channel-pair.ts")).pair));
  channel
    .command("send <name>")
    .description("send a message")
    .requiredOption("--stdin", "read it from standard input, as text or as JSON {text, conversation, reply_to, id}")
    .action(lazy(async () => (await import("./commands/channel.ts")).send));
  channel
    .command("read <name>")
    .description("list the messages of a window, and admit none")
    .requiredOption("--since <time>", "its start", moment)
    .option("--until <time>", "its end (default: now)", moment)
    .action(lazy(async () => (await import("./commands/channel.ts")).read));
}

/** Port 0 is any free one, which would give a service a new address at every start. */
function webOption({ lowestPort }: { lowestPort: number }): Option {
  const option = new Option("--web [port]", "also serve the console, on 127.0.0.1");
  return option.preset("7420").argParser(wholeNumber(lowestPort, 65_535));
}

function withWorkerOptions(command: Command): Command {
  return command
    .option("--allow <program>", "a program that the worker may start, such as claude; repeat it for more", repeated)
    .option("--concurrency <n>", "how many turns the worker runs at once (default: 1)", wholeNumber(1, 1000))
    .option("--name <name>", "the worker's name within its pool (default: the machine's)");
}

function defineService(service: Command): void {
  const kind = new Option("--kind <kind>", "the service manager").choices(["systemd", "launchd"]);
  service.addOption(kind.default(process.platform === "darwin" ? "launchd" : "systemd"));
  withWorkerOptions(service.option("--pool <name>", "be about a worker of this pool, and not about watch"));
  service
    .command("install")
    .description("start watch now and at every login")
    .addOption(webOption({ lowestPort: 1 }))
    .option("--env <name>", "also keep this variable, for watch and all its children", repeated)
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
    .description("say what needs attention")
    .option("--check", "exit 1 unless all is well")
    .action(lazy(async () => (await import("./commands/status.ts")).status));
  bf.command("queue [id]")
    .description("list questions, jobs, deliveries and wakes, or show one")
    .option("--limit <n>", "how many of each to list", wholeNumber(1), 50)
    .addOption(new Option("--retry", "try it again, under today's settings").conflicts("cancel"))
    .option("--cancel", "give it up")
    .option("--allow", "allow the call that it asks about, once")
    .option("--always", "allow it from now on")
    .option("--deny", "refuse it")
    .option("--answer <text>", "answer its question in words, or by a choice's number")
    .action(lazy(async () => (await import("./commands/queue.ts")).queue));
  bf.command("backup [file]")
    .description("save in one file what Git leaves out: the queue, state, records and attachments")
    .action(lazy(async () => (await import("./commands/backup.ts")).backup));
  bf.command("restore <file>")
    .description("put a backup in their place")
    .action(lazy(async () => (await import("./commands/backup.ts")).restore));
  bf.command("adopt [place]")
    .description("take over the queue of the brain that was at a place")
    .option("--none", "go on without an earlier queue")
    .action(lazy(async () => (await import("./commands/adopt.ts")).adopt));
  bf.command("agenda")
    .description("list the coming scheduled runs")
    .option("--from <time>", "where to start (default: now)", moment)
    .option("--days <n>", "how many days to cover", wholeNumber(1, 3660), 7)
    .option("--drop <id>", "drop a schedule that was set by talking")
    .action(lazy(async () => (await import("./commands/agenda.ts")).agenda));
}

function defineReading(bf: Command): void {
  const scope = ["--scope <scope>", "only this source, folder or period"] as const;
  const offset = ["--offset <n>", "continue from a next_offset", wholeNumber(0), 0] as const;
  bf.command("read [ref]")
    .description("read a period, a source, a record, a note or a folder")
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
    .description("serve the brain to an agent, over MCP on standard input and output")
    .option("--vault <path>", "serve this folder, which needs no bf.yaml")
    .option("--read-only", "leave out the tools of Brain/")
    .action(lazy(async () => (await import("./commands/mcp.ts")).mcp));
}

function withSelectors(command: Command): Command {
  for (const kind of ["sensor", "routine", "assistant"]) {
    command.option(`--${kind} <name>`, `only this ${kind}; may be repeated`, repeated);
  }
  return command;
}
