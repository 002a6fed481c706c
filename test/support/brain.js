import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import { afterTest } from "./cleanup.js";
import { jsonLines, startProcess } from "./process.js";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const bfScript = join(repository, "dist/bf.js");

// The only programs on a test's PATH, so that no test can start an agent CLI that this machine has.
const tools = ["sh", "cat", "echo", "env", "false", "git", "head", "printenv", "printf", "ps", "sleep", "true", "yes"];

/** A scratch folder that is removed after the test. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-test-")));
  afterTest(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/**
 * A scratch brain with a home, a state folder, a PATH and a clock of its own.
 * `config` is bf.yaml without `version` and `name`, or its whole text, or null for an empty folder.
 */
export function createBrain(config = {}, files = {}) {
  const brain = new TestBrain(scratchFolder());
  if (config !== null) brain.configure(config);
  for (const [file, content] of Object.entries(files)) brain.write(file, content);
  return brain;
}

class TestBrain {
  #clockOffset = 0;

  constructor(scratch) {
    this.scratch = scratch;
    this.root = join(scratch, "brain");
    this.bin = join(scratch, "bin");
    this.env = { HOME: join(scratch, "home"), PATH: this.bin, TZ: "UTC", TEST_CLOCK_FILE: join(scratch, "clock") };
    for (const folder of [this.root, this.bin, this.env.HOME]) fs.mkdirSync(folder);
    fs.symlinkSync(process.execPath, join(this.bin, "node"));
    for (const tool of tools) fs.symlinkSync(findOnPath(tool), join(this.bin, tool));
    this.advance(0);
  }

  path(...parts) {
    return join(this.root, ...parts);
  }

  exists(file) {
    return fs.existsSync(this.path(file));
  }

  read(file) {
    return fs.readFileSync(this.path(file), "utf8");
  }

  /** The values in a JSON Lines file; none while it is missing. */
  lines(file) {
    return this.exists(file) ? jsonLines(this.read(file)) : [];
  }

  write(file, content) {
    replaceFile(this.path(file), content);
  }

  configure(config) {
    const whole = typeof config === "string" || Buffer.isBuffer(config);
    this.write("bf.yaml", whole ? config : stringify({ version: 8, name: "test", ...config }));
  }

  /** The records of a source, ordered by id. */
  records(source) {
    const folder = join("memories", source);
    const names = this.exists(folder) ? fs.readdirSync(this.path(folder)) : [];
    const records = names.filter((name) => name.endsWith(".json")).map((name) => this.read(join(folder, name)));
    return records.map((text) => JSON.parse(text)).sort((a, b) => a.id.localeCompare(b.id));
  }

  /** The time on this brain's clock, which keeps ticking. */
  now() {
    return Date.now() + this.#clockOffset;
  }

  /** Moves the clock of every `bf` of this brain, running ones included. */
  advance(seconds) {
    this.#clockOffset += Math.round(seconds * 1000);
    replaceFile(this.env.TEST_CLOCK_FILE, String(this.#clockOffset));
  }

  setClock(time) {
    this.advance((Date.parse(time) - this.now()) / 1000);
  }

  /** The argv that starts `bf` on this brain's clock, with the modules in `preload` imported first. */
  command(args, preload = []) {
    const imports = [join(repository, "test/support/clock.cjs"), ...preload].flatMap((file) => ["--require", file]);
    return [process.execPath, ...imports, bfScript, ...args];
  }

  /** Starts the built `bf` without waiting for it. */
  start(args, { stdin, env, cwd = this.root, preload } = {}) {
    return startProcess(this.command(args, preload), { cwd, stdin, env: { ...this.env, ...env } });
  }

  /** Runs the built `bf` to its end: `{code, stdout, stderr, json}`. */
  bf(args, options) {
    return this.start(args, options).exited;
  }

  /** Runs a `bf` command that must succeed, and gives its JSON. */
  async json(args, options) {
    const result = await this.bf(args, options);
    if (result.code !== 0)
      throw new Error(`bf ${args.join(" ")}: exit ${result.code}\n${result.stderr}${result.stdout}`);
    return result.json;
  }

  /** Starts `bf watch --json` and waits until it is ready. */
  async watch(args = [], options = {}) {
    const watch = this.start(["watch", "--json", ...args], options);
    await watch.event({ event: "ready" });
    return watch;
  }
}

function replaceFile(file, content) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.new`, content);
  fs.renameSync(`${file}.new`, file);
}

function findOnPath(tool) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, tool));
  const found = candidates.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`The tests need ${tool} on PATH.`);
  return found;
}
