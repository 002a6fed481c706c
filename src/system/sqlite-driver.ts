import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Failure } from "./failure.ts";
import { packageRoot } from "./installation.ts";

// SQLite is Node's own from Node 24 on. Before that, it is an add-on with the same API, which the build puts in dist/.

export type Driver = typeof import("@photostructure/sqlite");

const load = createRequire(import.meta.filename);

export function loadDriver(): Driver {
  if (Number.parseInt(process.versions.node, 10) >= 24) return loadBuiltIn();
  const libc = fs.existsSync("/etc/alpine-release") ? "musl" : "glibc";
  const name = `${process.platform}-${process.arch}.${libc}.node`;
  const addOn = join(packageRoot, "dist", "sqlite", name);
  if (fs.existsSync(addOn)) return load(addOn);
  if (fs.existsSync(`${addOn}.br`)) return loadCompressed(`${addOn}.br`, name);
  return loadBuiltIn();
}

/** Node 22 and early releases of 24 warn, on loading it, that the module is experimental. */
function loadBuiltIn(): Driver {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return load("node:sqlite");
  } catch {
    throw new Failure(`bf has no SQLite for Node ${process.versions.node} on ${process.arch}; use a newer Node`);
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** For a package that was packed on another kind of machine. It adds about 20 ms to a command. */
function loadCompressed(file: string, name: string): Driver {
  const { tmpdir } = process.getBuiltinModule("node:os");
  const { brotliDecompressSync } = process.getBuiltinModule("node:zlib");
  const folder = fs.mkdtempSync(join(tmpdir(), "bf-sqlite-"));
  try {
    fs.writeFileSync(join(folder, name), brotliDecompressSync(fs.readFileSync(file)));
    return load(join(folder, name));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
