import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** All that a trial keeps of the environment. The last three let a version manager's shim find its program. */
const KEPT = /^(PATH|USER|LOGNAME|SHELL|TZ|LANG|LC_\w+|VOLTA_HOME|ASDF_DATA_DIR|MISE_DATA_DIR)$/;

/**
 * Gives this process, and so all that it starts, an empty home and none of the user's logins until `work` has ended.
 * Nothing else may run in the meantime.
 */
export async function withScratchHome<T>(work: (home: string) => Promise<T>): Promise<T> {
  const original = { ...process.env };
  // The names are short, since the paths of sockets below them are limited to about 100 bytes.
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-")));
  const folders = { HOME: join(scratch, "home"), TMPDIR: join(scratch, "t") };
  try {
    for (const folder of Object.values(folders)) fs.mkdirSync(folder);
    const kept = Object.entries(original).filter(([name]) => KEPT.test(name));
    replaceEnvironment({ ...Object.fromEntries(kept), ...folders });
    return await work(folders.HOME);
  } finally {
    replaceEnvironment(original);
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

function replaceEnvironment(variables: NodeJS.ProcessEnv): void {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
}
