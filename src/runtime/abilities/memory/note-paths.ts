import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Agent } from "../../../config/agent.ts";
import { memoryPath, spacesIn } from "../../../config/people.ts";
import type { Config } from "../../../config/schema.ts";
import { isNoteName } from "../../../search/paths.ts";
import { Failure } from "../../../system/failure.ts";
import { listFolder } from "../../../system/files.ts";
import { userPath } from "../../../system/paths.ts";
import { realPathOf } from "../../jobs/file-edits.ts";
import type { ChangingRun } from "../changes/kind.ts";

// Where a note may be written. Paths are compared after their links, and as a disk that ignores case would.

/** What bf keeps in a brain, which holds no notes even where `notes.write` covers it. */
const RESERVED = ["Brain", "prompts", "programs", "memories", "private", "attachments", "logs", "workspace"];
/** A harness takes these for instructions. */
const INSTRUCTIONS = /^(claude|agents|gemini|skill)(\.local|\.override)?\.md$/;
const LONGEST_NAME = 200;

/** The real path of a note, from the brain if it is inside. Throws a Failure when it may not be written. */
export function writablePath({ runtime, agent }: ChangingRun, given: string): string {
  const { root } = runtime.brain;
  const config = runtime.config();
  const folders = config.notes?.write ?? ["notes"];
  if (folders.length === 0) throw new Failure("no folder is open for notes; the owner can name one under notes.write");
  const remedy = `give a Markdown file in ${folders.join(" or ")}, such as ${join(folders[0] ?? "", "shopping.md")}`;
  if (!isNoteName(given)) throw new Failure({ cause: "a note's name ends in .md", remedy });
  const isOdd =
    /[\p{Cc}\p{Cf}\\]/u.test(given) || given.split("/").some((one) => Buffer.byteLength(one) > LONGEST_NAME);
  const file = isOdd ? undefined : realPathIfAny(asSpelled(userPath(root, given)));
  const isOpen = (folder: string) => isNoteIn(realPathIfAny(userPath(root, folder)), file);
  if (!file || !folders.some(isOpen)) throw new Failure({ cause: "that path is outside the notes", remedy });
  if (INSTRUCTIONS.test(folded(basename(file))) || isReserved(root, config, agent, file)) {
    throw new Failure({ cause: "that file holds facts, rules or instructions, and is no note", remedy });
  }
  return holds(root, file) ? relative(root, file) : file;
}

/** Whether `file` is another way to name the note that `writablePath` gave. */
export function isSameNote(root: string, path: string, file: string): boolean {
  return isNoteName(file) && resolve(root, path) === realPathIfAny(asSpelled(file));
}

/** The names of the notes beside one. */
export function notesBeside(root: string, path: string): string[] {
  return listFolder(dirname(resolve(root, path))).filter(isNoteName);
}

/** `Shopping.md` is the `shopping.md` that is there, on every disk. */
function asSpelled(file: string): string {
  const [folder, name] = [dirname(file), basename(file)];
  const alike = listFolder(folder).filter((one) => folded(one) === folded(name));
  return alike.includes(name) ? file : join(folder, alike[0] ?? name);
}

function isNoteIn(folder: string | undefined, file: string | undefined): boolean {
  if (!folder || !file || !holds(folder, file)) return false;
  return isNoteName(file) && !/(^|\/)(\.|node_modules\/)/i.test(relative(folder, file));
}

function isReserved(root: string, config: Config, agent: Agent, file: string): boolean {
  const agents = [agent, ...(agent.agents ?? []), ...config.assistants.values()];
  const obeyed = agents.flatMap(({ prompt, instructions = [], skills = [] }) => [prompt ?? [], instructions, skills]);
  const linkedPrompts = listFolder(join(root, "prompts")).map((name) => `prompts/${name}`);
  const paths = [...RESERVED, ...spacesIn(root).map(memoryPath), ...obeyed.flat(), ...linkedPrompts];
  const places = paths.map((path) => userPath(root, path)).map((named) => realPathIfAny(named) ?? named);
  return places.some((place) => holds(folded(place), folded(file)));
}

function realPathIfAny(path: string): string | undefined {
  try {
    return realPathOf(path);
  } catch {
    return undefined;
  }
}

function holds(folder: string, file: string): boolean {
  const path = relative(folder, file);
  return !isAbsolute(path) && !/^\.\.(\/|$)/.test(path);
}

function folded(path: string): string {
  return path.normalize("NFKC").toLowerCase();
}
