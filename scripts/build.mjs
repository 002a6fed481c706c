// Bundles src/ into dist/. Each command is a chunk of its own, so `bf` loads only what it runs.
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

// Bundled CommonJS libraries still call `require` for Node's own modules.
const requireShim =
  'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);';

const { outputFiles } = await build({
  entryPoints: { bf: "src/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20.20",
  banner: { js: requireShim },
  write: false,
});

mkdirSync("dist", { recursive: true });
const built = new Set(outputFiles.map((file) => basename(file.path)));
for (const file of outputFiles) {
  // Replaced by rename, so a `bf` that starts during a build never reads half a file.
  writeFileSync(`${file.path}.new`, file.contents, { mode: 0o755 });
  renameSync(`${file.path}.new`, file.path);
}
for (const name of readdirSync("dist").filter((name) => !built.has(name))) {
  rmSync(join("dist", name), { recursive: true });
}
