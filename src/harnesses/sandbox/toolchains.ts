import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { searchPath } from "../../system/environment.ts";
import { anyContains, contains, existing, linkTargetsIn, outermost } from "./folders.ts";

const LINUX = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store"];
const MACOS = [
  "/usr",
  "/bin",
  "/sbin",
  "/etc",
  "/opt",
  "/System/Library",
  "/Library",
  "/var/select",
  "/var/db/timezone",
];

export const SYSTEM_FOLDERS = process.platform === "darwin" ? [...MACOS, "/Applications/Xcode.app"] : LINUX;

/** What a toolchain keeps beside its programs. Never the whole folder, where Cargo for one keeps its token. */
const BESIDE_PROGRAMS = [
  ...["bin", "lib", "lib64", "libexec", "include", "share", "ssl", "pyvenv.cfg"],
  ...["version", "versions", "plugins", "installs", "pyenv.d", "rbenv.d", "tools", "Cellar", "opt"],
];

/** What the programs on PATH need outside the system's folders. Nothing is followed from within `skipped`. */
export function toolchainFolders(skipped: string[]): string[] {
  const closed = [...existing(SYSTEM_FOLDERS), ...skipped];
  const isWanted = (path: string) => !anyContains(closed, path);
  const folders = existing(searchPath()).filter(isWanted);
  // pipx, uv and npm put links on PATH, and the programs elsewhere.
  const linked = folders.flatMap(linkTargetsIn).filter(isWanted).map(packageOf);
  const all = existing([...new Set([...folders, ...linked])].flatMap((path) => [path, ...neededBy(path)]));
  const [home = homedir()] = existing([homedir()]);
  return outermost(all.filter((path) => isWanted(path) && !contains(path, home)));
}

function packageOf(program: string): string {
  const modules = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
  return modules ?? (basename(dirname(program)) === "bin" ? dirname(program) : program);
}

function neededBy(folder: string): string[] {
  if (!["bin", "sbin", "shims"].includes(basename(folder))) return [];
  const prefix = dirname(folder);
  const [home] = existing([homedir()]);
  if (prefix === home) return [];
  // Its `share` and `state` hold the data of every application.
  if (basename(prefix) === ".local") return [join(prefix, "lib")];
  if (basename(prefix) === ".cargo") return [process.env.RUSTUP_HOME || join(dirname(prefix), ".rustup")];
  return BESIDE_PROGRAMS.map((name) => join(prefix, name));
}
