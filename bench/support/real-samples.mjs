// The real CLIs need the isolation and the set-up of the real tests. So NAME.measure.js takes a benchmark's samples
// under their runner, and writes them to the file that BENCH_SAMPLES names.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const repository = join(import.meta.dirname, "../..");

/** `components` are installed first, besides the CLIs. */
export function takeSamples(name, components = []) {
  const folder = mkdtempSync(join(tmpdir(), "bf-bench-"));
  const env = { ...process.env, BENCH_SAMPLES: join(folder, "samples.json") };
  const options = { cwd: repository, env, stdio: ["ignore", "ignore", "inherit"] };
  const run = (...args) => execFileSync(process.execPath, args, options);
  try {
    run("test/real/install.mjs", "claude", "codex", "pi", "node", ...components);
    run("test/real/run.mjs", "--config", "bench/support/vitest.config.js", `${name}.measure.js`);
    return JSON.parse(readFileSync(env.BENCH_SAMPLES, "utf8"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
