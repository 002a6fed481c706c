import nodeModule from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { describe } from "../system/failure.ts";
import { FileFailure } from "../system/file-failure.ts";
import { packageRoot } from "../system/installation.ts";
import { shorten } from "../system/text.ts";

type UserModule = Record<string, unknown>;

export class UserCodeFailure extends FileFailure {}

const dist = join(packageRoot, "dist");
let hasLoader = false;

/** Imports a user's TypeScript or JavaScript. A failure names its file and line. */
export async function importUserCode(root: string, file: string): Promise<UserModule> {
  // A bundle that runs from cached code cannot use `import()` itself.
  const importModule: (url: string) => Promise<UserModule> = nodeModule.createRequire(import.meta.filename)(
    join(dist, "import.cjs"),
  );
  if (!hasLoader) await installLoader(importModule);
  try {
    return await importModule(pathToFileURL(file).href);
  } catch (error) {
    throw userCodeFailure(root, error, relative(root, file));
  }
}

async function installLoader(importModule: (url: string) => Promise<UserModule>): Promise<void> {
  const url = pathToFileURL(join(dist, "loader.mjs")).href;
  const { registerHooks } = nodeModule as { registerHooks?(hooks: object): void };
  if (registerHooks) registerHooks(await importModule(url));
  else nodeModule.register(url);
  hasLoader = true;
}

/** The user's files in a stack trace, innermost first. */
export function framesOf(stack = ""): { file: string; line: number }[] {
  return [...stack.matchAll(/(file:\/\/\S+?):(\d+)(?::\d+)?\)?$/gm)]
    .map(([, url = "", line]) => ({ file: fileURLToPath(url), line: Number(line) }))
    .filter(({ file }) => !file.startsWith(`${dist}/`) && !file.includes("/node_modules/"));
}

/** Whatever user code threw, as `FILE:LINE: message`. */
export function userCodeFailure(root: string, error: unknown, fallback: string): UserCodeFailure {
  const [frame] = framesOf(error instanceof Error ? error.stack : "");
  const file = frame ? relative(root, frame.file) : fallback;
  const place = frame ? `${file}:${frame.line}` : file;
  const kind = error instanceof Error && error.name !== "Error" ? `${error.name}: ` : "";
  const message = error instanceof Error ? error.message.split("\n", 1)[0] : describe(error);
  const text = `${place}: ${kind}${shorten(message?.replaceAll(`${root}/`, "") ?? "", 300)}`;
  return Object.assign(new UserCodeFailure(text, file), { cause: error });
}
