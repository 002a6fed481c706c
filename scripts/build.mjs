// Bundles src/ into dist/: the launcher `bf.js`, and `cli.cjs`, in which a command's code runs only when it is imported.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { build } from "esbuild";
import { lightBuiltIns } from "./built-ins.mjs";
import { vendoring } from "./vendor.mjs";
import { zodTypes } from "./zod-types.mjs";

async function bundle(options) {
  const { outputFiles } = await build({
    bundle: true,
    minify: true,
    // CommonJS, because Node 20 can cache compiled code only for a script, and its module loader costs 10 ms.
    format: "cjs",
    platform: "node",
    target: "node20.20",
    supported: { "dynamic-import": false },
    legalComments: "none",
    write: false,
    ...options,
  });
  return outputFiles[0].text;
}

/** Replaces by rename, so a `bf` that starts during a build never reads half a file. */
function emit(name, text) {
  const file = `dist/${name}`;
  if (existsSync(file) && readFileSync(file, "utf8") === text) return;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, text, { mode: 0o755 });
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

const vendor = vendoring();
const cli = asAscii(
  await bundle({
    entryPoints: ["src/cli/main.ts"],
    plugins: [vendor.plugin, lightBuiltIns],
    banner: { js: "(function (require, __filename) {" },
    footer: { js: "})" },
    define: { "import.meta.filename": "__filename" },
  }),
);
const sdk = await bundle({
  entryPoints: ["src/sdk/index.ts"],
  plugins: [vendor.plugin],
  define: { "import.meta.filename": "__filename" },
});
const digest = createHash("sha256").update(cli).digest("hex").slice(0, 16);

emit("package.json", '{ "type": "commonjs" }\n');
for (const [file, contents] of vendor.entries()) emit(file, await bundle({ stdin: { contents, resolveDir: "." } }));
emit("sdk.cjs", sdk);
emit("index.mjs", readFileSync("scripts/shims/index.mjs", "utf8"));
emit("import.cjs", readFileSync("scripts/shims/import.cjs", "utf8"));
emit("index.d.mts", readFileSync("src/programs/api.ts", "utf8"));
emit("zod-types.d.ts", zodTypes());
emit("loader.mjs", await bundle({ entryPoints: ["src/programs/loader.ts"], format: "esm" }));
emit(
  "zod.mjs",
  await bundle({
    stdin: { contents: 'export * from "zod"; export { default } from "zod";', resolveDir: "." },
    format: "esm",
  }),
);
emit("pi-extension.mjs", await bundle({ entryPoints: ["src/harnesses/drivers/pi-extension.ts"], format: "esm" }));
for (const file of ["page.tsx", "page.css"]) {
  const options = { format: "esm", platform: "browser", target: "es2022", jsx: "automatic", jsxImportSource: "preact" };
  emit(`console/${file.replace("tsx", "js")}`, await bundle({ entryPoints: [`src/console/page/${file}`], ...options }));
}
for (const file of ["index.html", "icon.svg"])
  emit(`console/${file}`, readFileSync(`src/console/page/${file}`, "utf8"));
emit("cli.cjs", cli);
emit("bf.js", await bundle({ entryPoints: ["src/cli/launcher.ts"], define: { BUILD: JSON.stringify(digest) } }));
