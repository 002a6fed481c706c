// Bundles test code with src/, for a process or thread of its own, which cannot load TypeScript.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { vendoring } from "../../scripts/vendor.mjs";

const dist = join(import.meta.dirname, "../../dist");

/** Calls `use` with the bundle's path. `entry` holds esbuild's `entryPoints` or `stdin`. */
export async function withBundle({ plugins = [], ...entry }, use) {
  const folder = fs.mkdtempSync(join(tmpdir(), "bf-bundle-"));
  const outfile = join(folder, "bundle.cjs");
  try {
    fs.symlinkSync(join(dist, "vendor"), join(folder, "vendor"));
    await build({
      ...entry,
      outfile,
      bundle: true,
      platform: "node",
      supported: { "dynamic-import": false },
      define: { "import.meta.filename": JSON.stringify(join(dist, "bf.js")) },
      plugins: [vendoring().plugin, ...plugins],
    });
    return await use(outfile);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}
