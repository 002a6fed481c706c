import { relative } from "node:path";
import type { Decider, Ruling } from "../queue/calls.ts";
import { newUuid } from "../system/ids.ts";
import { type FileUse, isUnderAsk, type Standing, standingOf } from "./ask-rules.ts";
import type { DrivenTurn } from "./driver.ts";
import type { Consent, ToolUse, Verdict } from "./harness.ts";
import { hasParentSegment, NO_PARENT_SEGMENT, pathFrom } from "./path-rules.ts";
import { isBuiltIn, outsideTools } from "./permissions.ts";
import { refusalOf } from "./sandbox/policy.ts";
import { isInSkill } from "./skills.ts";

const NOBODY_TO_ASK = "This call needs the owner's approval, and this turn cannot ask for it.";

/** Beside those that name a file. */
const CONFINED_TOOLS = ["Bash", "Grep", "Glob", "NotebookEdit"];

export interface GatedCall {
  /** As the model made it, in the words of `tools`. */
  call: ToolUse;
  /** The harness's name for it, if its output tells of the call under that name too. */
  id?: string;
  /** What the driver and the hooks have made of it. */
  verdict: Verdict;
  /** Aborts when the harness no longer waits for the answer. */
  gone: AbortSignal;
  /** For a call that names its files in another way than `file_path`. */
  filesOf?(call: ToolUse): FileUse[];
}

/** The last word on every tool call, under every driver: first the sandbox, and then the owner. */
export async function passGate(turn: DrivenTurn, gated: GatedCall): Promise<Verdict> {
  const { id, verdict } = gated;
  const call = { ...gated.call, args: verdict.args ?? gated.call.args };
  const passage = newUuid();
  const report = (ruling?: Ruling) => turn.onEvent?.({ type: "call", call, id, passage, ruling });
  report();
  const { denial, by, question } = await judge(turn, call, gated).catch((error) => {
    report({ outcome: "dropped" });
    throw error;
  });
  if (denial === undefined) {
    report({ outcome: "ran", by, question, isEdited: verdict.args && true, writes: writesOf(turn, call, gated) });
    return { args: verdict.args };
  }
  report({ outcome: "refused", by, question, reason: denial });
  turn.onEvent?.({ type: "refusal" });
  return { denial };
}

/** Those in the brain are named from there. */
function writesOf({ brain, folder }: DrivenTurn, call: ToolUse, { filesOf = namedFile }: GatedCall): string[] {
  const written = filesOf(call).filter(({ tools }) => !tools.includes("Read"));
  const paths = written.map(({ path }) => pathFrom(folder, path));
  return paths.map((path) => (path.startsWith(`${brain.root}/`) ? relative(brain.root, path) : path));
}

/** For the record: a driver's own last check has stopped a call that the gate let through. */
export function reportRefusal(turn: DrivenTurn, call: ToolUse, reason: string): void {
  turn.onEvent?.({ type: "call", call, ruling: { outcome: "refused", by: "bf", reason } });
}

async function judge(turn: DrivenTurn, call: ToolUse, gated: GatedCall): Promise<Consent> {
  const { verdict, gone, filesOf = namedFile } = gated;
  if (verdict.denial !== undefined) return verdict;
  const files = filesOf(call);
  const denial = files.map((file) => sandboxRefusal(turn, file)).find(Boolean);
  const consent: Consent = denial ? { denial, by: "sandbox" } : await clear(turn, call, files, gated);
  // An answer that nobody waits for must not count as given.
  gone.throwIfAborted();
  if (consent.denial !== undefined || consent.by) return consent;
  return { by: verdict.by ?? whatAllows(turn, call, files) };
}

async function clear(turn: DrivenTurn, call: ToolUse, files: FileUse[], gated: GatedCall): Promise<Consent> {
  const { verdict, gone } = gated;
  const standing = await standingUnderAsk(turn, call, files);
  if (standing === "unnamed" && isUnderAsk(turn, call.name)) return outsideTools(turn.agent.tools, call);
  if (standing !== "asked" && verdict.why === undefined) return (await turn.owner?.pass(call, gone)) ?? {};
  if (!turn.owner) return { denial: NOBODY_TO_ASK };
  return turn.owner.ask({ kind: "call", call, why: verdict.why }, gone);
}

/** For a call that nobody had to be asked about. */
function whatAllows({ sandbox }: DrivenTurn, { name }: ToolUse, files: FileUse[]): Decider {
  if (isBuiltIn(name)) return "built-in";
  return sandbox && (files.length > 0 || CONFINED_TOOLS.includes(name)) ? "sandbox" : "settings";
}

async function standingUnderAsk(turn: DrivenTurn, call: ToolUse, files: FileUse[]): Promise<Standing> {
  if (turn.rules.ask.length === 0) return "allowed";
  const ruled = files.filter((file) => !readsSkill(turn, file)).map((file) => withEdit(turn, file));
  const readsOnlySkills = files.length > 0 && ruled.length === 0;
  return readsOnlySkills ? "allowed" : standingOf(turn, call, ruled);
}

/** What `tools` and `ask` say of reading a file. */
export async function standingOfRead(turn: DrivenTurn, path: string): Promise<Standing> {
  const file: FileUse = { tools: ["Read"], path };
  if (readsSkill(turn, file)) return "allowed";
  return standingOf(turn, { name: "Read", args: { file_path: path } }, [withEdit(turn, file)]);
}

export function namedFile({ name, args: { file_path: path } }: ToolUse): FileUse[] {
  return name === "Read" || name === "Edit" || name === "Write" ? [{ tools: [name], path: String(path) }] : [];
}

function sandboxRefusal({ sandbox, folder }: DrivenTurn, { tools, path }: FileUse): string | undefined {
  if (!sandbox) return undefined;
  if (hasParentSegment(path)) return NO_PARENT_SEGMENT;
  return refusalOf(sandbox, { access: tools.includes("Read") ? "read" : "write", path: pathFrom(folder, path) });
}

/** Such a call needs no entry in `tools`. */
export function isSkillRead(turn: DrivenTurn, call: ToolUse): boolean {
  return typeof call.args.file_path === "string" && namedFile(call).some((file) => readsSkill(turn, file));
}

/** A skill is there to be read. */
function readsSkill({ skillFolders, folder }: DrivenTurn, { tools, path }: FileUse): boolean {
  const isPlainRead = tools.includes("Read") && !hasParentSegment(path);
  return isPlainRead && isInSkill(skillFolders, pathFrom(folder, path));
}

/** Under Claude Code an `Edit` brings its `Read`, which then stands as that does. */
function withEdit({ agent }: DrivenTurn, file: FileUse): FileUse {
  const isImplied = agent.harness === "claude" && file.tools.includes("Read") && !agent.tools?.includes("Read");
  return isImplied ? { ...file, tools: ["Read", "Edit"] } : file;
}
