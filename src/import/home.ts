import fs from "node:fs";
import { join, relative } from "node:path";
import JSON5 from "json5";
import { parseVariables } from "../config/secrets.ts";
import { describe, Failure, systemFault } from "../system/failure.ts";
import { readBounded, unlessMissing } from "../system/files.ts";
import { decodeDocument, MIB } from "../system/text.ts";
import type { Kind, LeftOut, PlannedFile } from "./plan.ts";
import { at } from "./values.ts";

const LARGEST_FILE = 4 * MIB;
const MOST_IN_ALL = 256 * MIB;

export const isWithin = (folder: string, path: string) => !/^\.\.(\/|$)/.test(relative(folder, path));

/** The only way in which a reader reaches the disk. It writes nothing, and lists what it could not read. */
export class Home {
  readonly path: string;
  readonly leftOut: LeftOut[] = [];
  /** The home, and the places outside it that its settings name. */
  readonly roots: string[];
  readonly #followsLinks: boolean;
  #bytesRead = 0;

  constructor(path: string, followsLinks = false) {
    this.path = fs.realpathSync(path);
    this.roots = [this.path];
    this.#followsLinks = followsLinks;
  }

  /** Lets a place that the settings name be read. One inside the home gains nothing, even if it is a link. */
  admit(path: string): string {
    if (!isWithin(this.path, path) && fs.existsSync(path)) this.roots.push(fs.realpathSync(path));
    return path;
  }

  nameOf(path: string): string {
    return isWithin(this.path, path) ? relative(this.path, path) : path;
  }

  leaveOut(kind: Kind, name: string, reason: string): undefined {
    const isListed = this.leftOut.some((one) => one.name === name && one.reason === reason);
    if (!isListed) this.leftOut.push({ kind, name, reason });
  }

  /** Gives what `read` does. If that throws, the thing is listed, and spoils no other. */
  attempt<T>(kind: Kind, name: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (this.#bytesRead > MOST_IN_ALL) throw error;
      return this.leaveOut(kind, name, systemFault(error)?.cause ?? describe(error));
    }
  }

  /** Undefined for what is missing. Throws for a link that may not be followed. */
  realPath(path: string): string | undefined {
    const real = unlessMissing(() => fs.realpathSync(path));
    if (!real && unlessMissing(() => fs.lstatSync(path))) throw new Failure("is a link to nothing");
    if (!real || this.#followsLinks || this.roots.some((root) => isWithin(root, real))) return real;
    throw new Failure("leads out of the home; to take it too, add --follow-links");
  }

  file(path: string): Omit<PlannedFile, "path"> | undefined {
    return this.attempt("file", this.nameOf(path), () => {
      const real = this.realPath(path);
      if (!real) return undefined;
      const stat = fs.statSync(real);
      const content = readBounded(real, LARGEST_FILE, stat);
      this.#bytesRead += content.length;
      if (this.#bytesRead > MOST_IN_ALL) {
        throw new Failure("the home has over 256 MiB of notes and skills; move the largest away, and import again");
      }
      return { content, isExecutable: Boolean(stat.mode & 0o100) };
    });
  }

  text(path: string): string | undefined {
    const file = this.file(path);
    return file && decodeDocument(file.content);
  }

  json(path: string): unknown {
    const text = this.text(path);
    return text?.trim() ? this.attempt("file", this.nameOf(path), () => parseJson5(text, "it")) : undefined;
  }

  variables(path: string): NodeJS.Dict<string> {
    return Object.fromEntries(parseVariables(this.text(path)?.split("\n") ?? []));
  }

  /** The names in a folder, sorted. None for anything else. */
  list(folder: string): string[] {
    const names = this.attempt("file", this.nameOf(folder), () => {
      const real = this.realPath(folder);
      return real ? unlessMissing(() => fs.readdirSync(real)) : undefined;
    });
    return names?.sort() ?? [];
  }

  /** The paths of the files below a folder, from it. `enters` is asked about each folder on the way. */
  walk(folder: string, enters: (name: string) => boolean): string[] {
    const seen = new Set<string>();
    const below = (path: string): string[] => {
      const real = fs.realpathSync(join(folder, path));
      // A link may lead back up.
      if (seen.has(real)) return [];
      seen.add(real);
      return this.list(join(folder, path)).flatMap((name) => {
        if (!isFolder(join(folder, path, name))) return [join(path, name)];
        return enters(name) ? below(join(path, name)) : [];
      });
    };
    return isFolder(folder) ? below("") : [];
  }
}

export function isFolder(path: string): boolean {
  return fs.existsSync(path) && fs.statSync(path).isDirectory();
}

/** It also reads JSON, and what an edit by hand leaves there, such as a comma too many. */
export function parseJson5(text: string, name: string): unknown {
  try {
    return JSON5.parse(text);
  } catch (error) {
    throw new Failure(`${name} is not valid JSON5 (line ${at(error, "lineNumber")}); fix it, and import again`);
  }
}
