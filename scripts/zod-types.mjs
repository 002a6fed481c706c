// Programs import Zod with no install, so their editor needs its types too: these, as one file.
import { readFileSync } from "node:fs";
import { posix } from "node:path";

const PACKAGE = "node_modules/zod";
const RELATIVE_IMPORT = /"(\.\.?\/[^"]*)\.js"/g;

/** Each declaration file that Zod's entry reaches, as an ambient module. */
export function zodTypes() {
  const paths = new Set(["index"]);
  const modules = [];
  for (const path of paths) {
    const body = readFileSync(`${PACKAGE}/${path}.d.ts`, "utf8")
      .replace(/^(export )?declare /gm, "$1")
      .replace(RELATIVE_IMPORT, (_, relative) => {
        const imported = posix.join(posix.dirname(path), relative);
        paths.add(imported);
        return `"${moduleName(imported)}"`;
      });
    modules.push(`declare module "${moduleName(path)}" {\n${body}}\n`);
  }
  return `/*\nThe types of Zod.\n\n${readFileSync(`${PACKAGE}/LICENSE`, "utf8")}*/\n${modules.join("")}`;
}

function moduleName(path) {
  return path === "index" ? "zod" : `zod/${path}`;
}
