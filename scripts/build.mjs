// Bundles src/ into dist/: the launcher `bf.js`, and `cli.cjs`, in which a command's code runs only when it is imported.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";
import { lightBuiltIns } from "./built-ins.mjs";
import { discordPatches } from "./discord-patches.mjs";
import { licencesOf } from "./licences.mjs";
import { SQLITE_PACKAGE, sqliteAddOns } from "./sqlite-add-ons.mjs";
import { vendoring } from "./vendor.mjs";
import { zodTypes } from "./zod-types.mjs";

/** Every file that went into a bundle. */
const bundled = [SQLITE_PACKAGE];

async function bundle(options) {
  const { outputFiles, metafile } = await build({
    bundle: true,
    minify: true,
    // CommonJS, because Node 20 can cache compiled code only for a script, and its module loader costs 10 ms.
    format: "cjs",
    platform: "node",
    target: "node20.20",
    supported: { "dynamic-import": false },
    legalComments: "none",
    write: false,
    metafile: true,
    ...options,
  });
  bundled.push(...Object.keys(metafile.inputs));
  return outputFiles[0].text;
}

/** Replaces by rename, so a `bf` that starts during a build never reads half a file. */
function emit(name, content) {
  const file = `dist/${name}`;
  if (existsSync(file) && readFileSync(file).equals(Buffer.from(content))) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, content, { mode: 0o755 });
  renameSync(`${file}.new`, file);
}

/** The launcher reads the bundle as Latin-1, which is fastest. esbuild leaves other characters in regular expressions. */
function asAscii(code) {
  return code.replace(/\P{ASCII}/gu, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

const read = (file) => readFileSync(file, "utf8");
const from = (contents) => ({ stdin: { contents, resolveDir: "." } });
const esm = { format: "esm" };
const browser = { ...esm, platform: "browser", target: "es2022", jsx: "automatic", jsxImportSource: "preact" };
const vendor = vendoring();
const ours = { plugins: [vendor.plugin, lightBuiltIns], define: { "import.meta.filename": "__filename" } };
const theirs = { plugins: [discordPatches] };

const wrapped = { banner: { js: "(function (require, __filename) {" }, footer: { js: "})" } };
const cli = asAscii(await bundle({ entryPoints: ["src/cli/main.ts"], ...ours, ...wrapped }));
const digest = (code) => createHash("sha256").update(code).digest("hex").slice(0, 16);

/** The launcher names a library's compiled code by this first line. */
async function library(contents) {
  const code = await bundle({ ...from(contents), ...theirs });
  return `// ${digest(code)}\n${code}`;
}

const files = {
  "package.json": '{ "type": "commonjs" }\n',
  ...Object.fromEntries(vendor.entries().map(([file, contents]) => [file, library(contents)])),
  ...sqliteAddOns(),

  // What a program imports, and what lets it run with no install.
  "index.mjs": read("scripts/shims/index.mjs"),
  "index.d.mts": read("src/programs/api.ts"),
  "sdk.cjs": bundle({ entryPoints: ["src/sdk/index.ts"], ...ours }),
  "import.cjs": read("scripts/shims/import.cjs"),
  "loader.mjs": bundle({ entryPoints: ["src/programs/loader.ts"], ...esm }),
  "zod.mjs": bundle({ ...from('export * from "zod"; export { default } from "zod";'), ...esm }),
  "zod-types.d.ts": zodTypes(),

  "pi-extension.mjs": bundle({ entryPoints: ["src/mcp/pi-extension.ts"], ...esm }),
  "pi-servers.cjs": bundle({ entryPoints: ["src/mcp/pi-servers.ts"] }),

  "console/index.html": read("src/console/page/index.html"),
  "console/icon.svg": read("src/console/page/icon.svg"),
  "console/page.js": bundle({ entryPoints: ["src/console/page/page.tsx"], ...browser }),
  "console/page.css": bundle({ entryPoints: ["src/console/page/page.css"], ...browser }),

  "cli.cjs": cli,
  "bf.js": bundle({ entryPoints: ["src/cli/launcher.ts"], define: { BUILD: JSON.stringify(digest(cli)) } }),
};
for (const name of Object.keys(files)) files[name] = await files[name];
const sizes = Object.entries(files).map(([name, content]) => [name, Buffer.byteLength(content)]);

emit("LICENCES.txt", licencesOf(bundled));
// A running watch takes a new launcher for an upgrade, once every file has the size listed here. So that comes last.
emit("sizes.json", JSON.stringify(Object.fromEntries(sizes)));
for (const [name, content] of Object.entries(files)) emit(name, content);
