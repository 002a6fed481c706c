import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { listFolder, unlessMissing } from "../system/files.ts";
import { queryProgram } from "../system/query-program.ts";
import type { Machine } from "./launcher.ts";

type Owner = Pick<Machine, "brain" | "processes">;

const PREFIX = "bf-turn-";

/** Holds a link named `OWNER+FOLDER` to each scratch folder, by which a later process removes it if we are killed. */
const linksIn = ({ brain }: Owner) => join(brain.stateDir, "scratch");

/** A harness's private folder, made at first use. It may hold secrets. */
export class Scratch {
  readonly #owner: Owner;
  #folder: string | undefined;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  readonly path = (): string => {
    if (this.#folder) return this.#folder;
    fs.mkdirSync(linksIn(this.#owner), { recursive: true });
    this.#folder = fs.mkdtempSync(join(tmpdir(), PREFIX));
    fs.symlinkSync(this.#folder, this.#linkTo(this.#folder));
    return this.#folder;
  };

  remove(): void {
    if (this.#folder) removeBoth(this.#folder, this.#linkTo(this.#folder));
  }

  #linkTo(folder: string): string {
    return join(linksIn(this.#owner), `${this.#owner.processes.self}+${basename(folder)}`);
  }
}

/** Removes the folders whose owners are gone. */
export function removeLeftScratch(machine: Owner): void {
  for (const name of listFolder(linksIn(machine))) {
    const [owner = "", base = ""] = name.split("+");
    if (!base.startsWith(PREFIX) || machine.processes.isAlive(owner)) continue;
    const link = join(linksIn(machine), name);
    const folder = unlessMissing(() => fs.readlinkSync(link));
    if (folder && basename(folder) === base) removeBoth(folder, link);
  }
}

function removeBoth(folder: string, link: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // A sandbox's temporary files are here, and Go for one makes its folders read-only.
    queryProgram("/bin/chmod", ["-R", "u+rwx", folder]);
    fs.rmSync(folder, { recursive: true, force: true });
  }
  unlessMissing(() => fs.unlinkSync(link));
}
