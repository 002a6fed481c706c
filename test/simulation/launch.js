// Bundles the simulation with src/, where a bug may be planted, and runs it in a process of its own.
import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { withBundle } from "../support/bundle.js";

function planting({ file, from, to }) {
  function plant({ path }) {
    const source = fs.readFileSync(path, "utf8");
    const contents = source.replace(from, to);
    if (contents === source) throw new Error(`${file} no longer holds: ${from}`);
    return { contents, loader: "ts" };
  }
  return { name: "plant", setup: (bundler) => bundler.onLoad({ filter: new RegExp(`/${file}$`) }, plant) };
}

/** Resolves with `{seeds, crashes, powerCuts, starts, shown, guarded}`, and `failure: {seed, message, steps}` if one failed. */
export function simulate({ first = 1, count, bug }) {
  const entry = { entryPoints: [join(import.meta.dirname, "main.js")], plugins: bug ? [planting(bug)] : [] };
  return withBundle(entry, async (bundle) => {
    const { stdout } = await promisify(execFile)(process.execPath, [bundle, `${first}`, `${count}`], {
      env: { TZ: "UTC" },
    });
    return JSON.parse(stdout);
  });
}
