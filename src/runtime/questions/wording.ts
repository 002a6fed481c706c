import { type Pair, stringify } from "yaml";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import { HOST_BASH } from "../../config/own-tools.ts";
import { MAIN_SPACE } from "../../config/people.ts";
import { hostOf } from "../../harnesses/ask-rules.ts";
import { namedFile } from "../../harnesses/gate.ts";
import { REPLACED } from "../../programs/install.ts";
import { type Job, LOCAL, type TaskOrigin } from "../../queue/jobs.ts";
import type { Outgoing } from "../../queue/message.ts";
import type { Installation, Question, Request, ToolUse } from "../../queue/questions.ts";
import { isTask } from "../../queue/tasks.ts";
import { sha256 } from "../../system/ids.ts";
import { expand, oneLine, shorten } from "../../system/text.ts";
import { nameOfSpace } from "../jobs/spaces.ts";

// What an owner is shown of a question. All that a model, a hook or a sender wrote stands in it as code, so that none
// of it can pass for our words or become a link.

/** A longer call would push the buttons off a phone's screen. */
const MOST_INLINE = { characters: 1500, lines: 30 };
const TARGETS = ["command", "file_path", "url"];
const HIDDEN = /[^\P{C}\n]|[^\P{Z} ]|[\p{Default_Ignorable_Code_Point}\u2800⟨]/gu;

/** A grant keeps only the line that `scopeOf` gave, so it is known by that line's form. */
const SCOPES: [form: RegExp, allows: string][] = [
  [/^commands that reach (?<subject>.+)/s, "let its commands reach this host"],
  [
    /^installing the program (?<subject>\S+) with the files/,
    "install this program, with exactly the files that you saw",
  ],
  [/^WebFetch from (?<subject>.+)/s, "fetch pages from this host"],
  [/^Bash: (?<subject>.*)/s, "run exactly this command"],
  [new RegExp(`^${HOST_BASH}: (?<subject>.*)`, "s"), "run exactly this command outside the sandbox"],
  [/^(?<tool>[\w.-]+) of (?<subject>.+)/s, "use {{tool}} on this file"],
  [/^(?<tool>[\w.-]+): (?<subject>.*)/s, "use {{tool}} with exactly these arguments"],
];

/** Shows each character that would be invisible, or would reorder its neighbours, by its number. */
export function spellOut(text: string): string {
  const numberOf = (character: string) => character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  return text.replace(HIDDEN, (character) => `⟨U+${numberOf(character)}⟩`);
}

/** A call less what changes nothing that it does, and what a model would word anew each time. */
export function essenceOf({ name, args }: ToolUse): ToolUse {
  const { description: _description, timeout: _timeout, ...rest } = args;
  return { name, args: name === "Bash" ? rest : args };
}

export function callText(call: ToolUse): string {
  const { command, ...others } = essenceOf(call).args;
  if (typeof command === "string" && Object.keys(others).length === 0) return command;
  return stringify(essenceOf(call).args, {
    lineWidth: 0,
    sortMapEntries: targetFirst,
    blockQuote: "literal",
  }).trimEnd();
}

/** What a call acts on comes first. The rest is sorted, so that the model's order makes no difference to a grant. */
function targetFirst(a: Pair, b: Pair): number {
  const rank = ({ key }: Pair) => `${TARGETS.includes(String(key)) ? 0 : 1}${key}`;
  return rank(a) < rank(b) ? -1 : 1;
}

/** What `/always` covers. Nothing for a choice. */
export function scopeOf(request: Request): string | undefined {
  if (request.kind === "choice") return undefined;
  if (request.kind === "host") return `commands that reach ${request.host}`;
  if (request.install) {
    return `installing the program ${request.install.program} with the files ${sha256(JSON.stringify(request.install))}`;
  }
  const { covered } = coverageOf(request.call);
  // Otherwise a yes for one reason would silence a hook that has another.
  return request.why === undefined ? covered : `${covered} (when a hook says: ${request.why})`;
}

/** What a saved scope allows, in words. `subject` is the exact command, host, file or tool. */
export function showScope(scope: string): { allows: string; subject: string } {
  for (const [pattern, allows] of SCOPES) {
    const { tool = "", subject } = pattern.exec(scope)?.groups ?? {};
    if (subject !== undefined) return { allows: expand(allows, { tool }), subject: spellOut(subject) };
  }
  return { allows: "use this tool, with any arguments", subject: spellOut(scope) };
}

function coverageOf(call: ToolUse): { covered: string; inShort: string } {
  const { name, args } = call;
  const host = name === "WebFetch" && hostOf(args.url);
  if (host) return { covered: `WebFetch from ${host}`, inShort: "for this host" };
  if (mcpServerOf(name)) return { covered: name, inShort: "for this tool, with any arguments" };
  if (namedFile(call).length > 0) return { covered: `${name} of ${args.file_path}`, inShort: "for this file" };
  return {
    covered: `${name}: ${callText(call)}`,
    inShort: `for exactly this ${"command" in args ? "command" : "call"}`,
  };
}

/** A question in plain text, with its hidden characters spelled out. */
export interface ShownQuestion {
  /** Our own words, such as "assistant asks to run this outside the sandbox". */
  heading: string;
  /** The exact call, the host, or the model's question with its numbered choices. */
  subject: string;
  why?: string;
  /** What started the run, and the start of its message. */
  origin: string;
  message?: string;
  /** Completes "from now on, …". */
  always?: string;
}

export function showQuestion({ agent, request }: Question, job: Job): ShownQuestion {
  const { heading, subject, always } = partsOf(request);
  const text = job.request.task?.title ?? job.request.message?.text ?? job.request.input;
  return {
    heading: `${agent} ${heading}`,
    subject: spellOut(subject),
    why: request.kind === "call" && request.why ? spellOut(shorten(oneLine(request.why), 500)) : undefined,
    origin: job.request.task ? originOfTask(job.request.task) : originOf(job),
    message: text ? spellOut(shorten(oneLine(text), 120)) : undefined,
    always,
  };
}

function partsOf(request: Request): Pick<ShownQuestion, "heading" | "subject" | "always"> {
  if (request.kind === "host") {
    return { heading: "asks to let its commands reach this host", subject: request.host, always: "for this host" };
  }
  if (request.kind === "choice") {
    const choices = request.choices.map((choice, index) => `${index + 1}. ${oneLine(choice)}`);
    return { heading: "has a question", subject: [request.question, ...choices].join("\n") };
  }
  if (request.install) return partsOfInstallation(request.install);
  const { call } = request;
  const tool = call.name.replace(/[^\w.-]/g, "?");
  const verbs: Record<string, string> = { Bash: "run this", [HOST_BASH]: "run this outside the sandbox" };
  const heading = `asks to ${Object.hasOwn(verbs, tool) ? verbs[tool] : `use ${tool}`}`;
  return { heading, subject: callText(call), always: coverageOf(call).inShort };
}

/** As YAML, in whose indented blocks no file's text can pass for the start of another file. */
function partsOfInstallation({ program, files, replaces }: Installation) {
  const place = replaces ? ` in place of the present one (that moves to ${REPLACED} for safekeeping)` : "";
  return {
    heading: `asks to install the program ${program}${place}, and to run it as you, outside any sandbox`,
    subject: stringify(files, { lineWidth: 0, blockQuote: "literal" }).trimEnd(),
    always: "for exactly these files",
  };
}

function originOfTask({ person, sender, isOwner }: TaskOrigin): string {
  if (isOwner) return person ? `a task for ${person}` : "a task";
  return `a task for ${person ?? spellOut(shorten(sender, 80))}, who is not an owner`;
}

function originOf({ kind, request }: Job): string {
  const { channel, message, schedule, webhook, isFromOwner, person, spawned } = request;
  if (webhook) return `events that were posted to the webhook ${webhook.name}`;
  if (schedule) return `the schedule ${schedule}`;
  if (kind === "wake") return "a later run that it had planned";
  if (spawned) return "a task from another agent";
  if (kind === "call") return "a program's call";
  if (kind === "manual") return "bf run";
  const place = message?.group ? " in a group" : "";
  if (person) return `a message${place} from ${person}${isFromOwner ? "" : ", who is not an owner"}`;
  if (isFromOwner) return message?.group ? "an owner's message in a group" : "your message";
  if (channel === LOCAL) return "a script's message";
  return `a message on ${channel} from ${spellOut(shorten(message?.sender ?? "", 80))}, who is not an owner`;
}

/** For an owner whose work it is not. Words and titles are its person's. */
function withoutWords(question: Question, job: Job): ShownQuestion {
  const shown = { ...showQuestion(question, job), message: undefined };
  // A schedule's name is its person's words too.
  return job.request.schedule ? { ...shown, origin: `work in ${nameOfSpace(question.space ?? MAIN_SPACE)}` } : shown;
}

/** `takesPlainAnswer`: it goes to the conversation that its run answers. */
export function questionMessage(question: Question, job: Job, takesPlainAnswer: boolean, isAnothers = false) {
  const { heading, subject, why, origin, message, always } = (isAnothers ? withoutWords : showQuestion)(question, job);
  const isLong = subject.length > MOST_INLINE.characters || subject.split("\n").length > MOST_INLINE.lines;
  const { buttons, hint } = repliesTo(question, job, always, takesPlainAnswer);
  const name = `question-${question.id}.txt`;
  const paragraphs = [
    isLong
      ? `${literal(heading)}. It is long, so read all of it in ${name}.`
      : `${literal(heading)}:\n${fenced(subject)}`,
    why && `A hook says: ${quoted(why)}`,
    `Started by ${literal(origin)}${message ? `: ${quoted(message)}` : "."}`,
    hint,
  ];
  const document = isLong ? { name, text: `${subject}\n` } : undefined;
  return { text: paragraphs.filter(Boolean).join("\n\n"), buttons, document } satisfies Partial<Outgoing>;
}

function repliesTo({ id, request }: Question, job: Job, always: string | undefined, takesPlainAnswer: boolean) {
  // As code, which a tap copies whole. Telegram would link a bare command, and send it without its id.
  const code = (name: string) => quoted(`/${name} ${id}`);
  if (request.kind === "choice") {
    const labelOf = (choice: string, index: number) => shorten(`${index + 1}. ${spellOut(oneLine(choice))}`, 40);
    const buttons = request.choices.map((one, index) => ({
      label: labelOf(one, index),
      command: `/answer ${id} #${index + 1}`,
    }));
    const how = takesPlainAnswer ? "Write your answer" : `Send ${code("answer")} with your answer`;
    return { buttons, hint: `${how}, or ${code("deny")} to give none.` };
  }
  const buttons = [
    { label: "Allow", command: `/allow ${id}` },
    { label: "Always", command: `/always ${id}` },
    { label: "Deny", command: `/deny ${id}` },
  ];
  const lines = [
    `- ${code("allow")}: ${extentOfYes(request.kind)}`,
    `- ${code("always")}: from now on, ${always}`,
    `- ${code("deny")}: no${isTask(job) ? "" : " (any other message also means no)"}`,
  ];
  return { buttons, hint: lines.join("\n") };
}

export function extentOfYes(kind: Request["kind"]): string {
  return kind === "host" ? "for the rest of this run" : "this once";
}

function ticksBeyond(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function fenced(text: string): string {
  return `${ticksBeyond(text, 3)}\n${text}\n${ticksBeyond(text, 3)}`;
}

/** One line as Markdown's inline code. */
export function quoted(line: string): string {
  const padding = line.includes("`") ? " " : "";
  return ticksBeyond(line, 1) + padding + line + padding + ticksBeyond(line, 1);
}

/** Our sentence, in which a sender's or a tool's name may hold what Markdown would act on. */
function literal(sentence: string): string {
  return sentence.replace(/[^\s,]*[\\`*_[\]<>~|&:@/][^\s,]*/g, quoted);
}
