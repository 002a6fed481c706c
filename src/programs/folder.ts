import fs from "node:fs";
import { join } from "node:path";
import { CHAT_NAMES } from "../config/agent.ts";
import { NAME } from "../config/fields.ts";
import { Failure } from "../system/failure.ts";
import { FileFailure } from "../system/file-failure.ts";
import { listFolder } from "../system/files.ts";
import { suggest } from "../system/suggest.ts";
import { HOOK_FILES } from "./points.ts";

// What a program's folder holds. Looking runs none of it. Paths are inside the brain.

const EXTENSIONS = ["ts", "js", "mjs"];

/** The program of the agents that a script outside programs/ declares. */
export const SCRIPT = "script";

export const folderOf = (program: string) => `programs/${program}`;

export function listPrograms(root: string): string[] {
  const isProgram = (name: string) =>
    NAME.test(name) && fs.statSync(join(root, folderOf(name)), { throwIfNoEntry: false })?.isDirectory();
  return listFolder(join(root, "programs")).filter(isProgram).sort();
}

export function requireProgram(root: string, name: string): string {
  const programs = listPrograms(root);
  if (programs.includes(name)) return name;
  const remedy = programs.length > 0 ? suggest(name, programs) : `create ${folderOf(name)}/main.ts`;
  throw new Failure(`there is no program ${name}; ${remedy}`);
}

export function findMainFile(root: string, program: string): string | undefined {
  return EXTENSIONS.map((one) => `${folderOf(program)}/main.${one}`).find((file) => fs.existsSync(join(root, file)));
}

export function mainFile(root: string, program: string): string {
  const file = findMainFile(root, program);
  const usual = `${folderOf(program)}/main.ts`;
  if (!file) throw new FileFailure(`${usual} is missing; create it`, usual);
  return file;
}

/** The program that answers the chat. */
export function chatProgram(root: string): string {
  const [program, rival] = CHAT_NAMES.filter((name) => fs.existsSync(join(root, folderOf(name))));
  if (rival) throw new FileFailure("programs/chat and programs/splox both claim the chat; remove one", "programs/chat");
  if (!program)
    throw new Failure(
      "nothing answers the chat; set chat.assistant in bf.yaml, create programs/chat/main.ts, or use bf chat --assistant NAME",
    );
  return program;
}

/** The code files in hooks/, whatever their names. One that starts with `_` is the program's own business. */
export function hookFiles(root: string, program: string): string[] {
  const folder = `${folderOf(program)}/hooks`;
  const isCode = (name: string) => /^[^._].*\.([cm]?[jt]s|py)$/.test(name) && !name.endsWith(".d.ts");
  return listFolder(join(root, folder))
    .filter(isCode)
    .sort()
    .map((name) => `${folder}/${name}`);
}

/** Which of the hook files this is. Throws a Failure when it is none of them. */
export function hookNameOf(file: string): string {
  const [, name = "", extension = ""] = /([^/]*)\.(\w+)$/.exec(file) ?? [];
  if (!HOOK_FILES.includes(name))
    throw new FileFailure(`${file} is not a hook point; ${suggest(name, HOOK_FILES)}`, file);
  if (!EXTENSIONS.includes(extension))
    throw new FileFailure(`${file} is not a .ts, .js or .mjs file, so bf cannot run it; write it as ${name}.ts`, file);
  return name;
}
