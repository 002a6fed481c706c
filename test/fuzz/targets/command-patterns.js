import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { workerData } from "node:worker_threads";
import { matchesCommand, mentionsCommand } from "../../../src/harnesses/command-patterns.ts";
import { changesIn, hasSpacedPath } from "../../../src/harnesses/drivers/codex-patch.ts";

const MIB = 1024 * 1024;

/** Only the long run has the time to ask a real bash. */
const asksBash = workerData.longest === Number.POSITIVE_INFINITY;
const fitsBash = (command) => asksBash && command.length < 1000 && !command.includes("\0");

/** The only programs that bash can find. Each just notes how it was called. */
const STAND_INS = ["bin/git", "bin/npm", "bin/other", "scripts/build", "other"];

/** Gives each call that bash made, such as `bin/git log`, and the files that it left. */
function runInBash(command, options = []) {
  const folder = fs.mkdtempSync(join(tmpdir(), "bf-fuzz-"));
  try {
    for (const name of ["bin", "scripts"]) fs.mkdirSync(join(folder, name));
    for (const name of STAND_INS) {
      fs.writeFileSync(join(folder, name), `#!/bin/sh\nprintf '%s\\0' "${name} $*" >&3\n`, { mode: 0o755 });
    }
    const env = { PATH: join(folder, "bin"), HOME: folder };
    const stdio = ["ignore", "ignore", "ignore", "pipe"];
    const { output, error } = spawnSync("/bin/bash", ["--norc", ...options, "-c", command], {
      cwd: folder,
      env,
      stdio,
    });
    assert.ifError(error);
    return { calls: output[3].toString().split("\0").slice(0, -1), files: fs.readdirSync(folder).sort() };
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** A pattern, what goes around the input to make a command of it, and the one call that such a command may make. */
const PATTERNS = [
  ["git log *", (text) => `git log ${text}`, /^bin\/git log( |$)/],
  ["git log:*", (text) => `${text}git log`, /^bin\/git log( |$)/],
  ["git*", (text) => `git${text}`, /^bin\/git /],
  ["git * -m * -m * --quiet", (text) => `git ${text} -m a -m b --quiet`, /^bin\/git .* --quiet$/s],
  ["git * -m * -m * -m * --quiet *", (text) => `git ${text}`, /^bin\/git /],
  ["CI=* npm test", (text) => `CI=${text} npm test`, /^bin\/npm .*test$/s],
  ["./scripts/*", (text) => `./scripts/${text}`, /^scripts\/build /],
  ["*/build *", (text) => `${text}/build`, /^scripts\/build /],
];

const QUOTING = ["'", '"', "\\", "\\\n", "''", "$'", "$", " ", " "];
const OPERATORS = [";", "&&", "|", "\n", "#"];
const EXPANSIONS = ["$(other)", "`other`", "<(other)", ">out", "{a,b}", "*", "?", "~", "!", "=", "+=", "[", "]"];
const WORDS = ["other", " other ", "build", "scripts", "../", "./", " -m "];

const singleQuoted = (text) => `'${text.replaceAll("'", "")}'`;

/** A word as a shell may be given it, with each letter quoted in the way that `number` picks. */
function disguised(word, number) {
  const ways = [(c) => c, (c) => `'${c}'`, (c) => `"${c}"`, (c) => `\\${c}`, (c) => `$'${c}'`, (c) => `${c}\\\n`];
  return [...word].map((letter, index) => ways[Math.floor(number / 7 ** index) % ways.length](letter)).join("");
}

export default {
  "a pattern in tools": {
    pieces: [...QUOTING, ...OPERATORS, ...EXPANSIONS, ...WORDS, ...WORDS],
    samples: ["-3 'a; b' \"c d\"", "=1 other", "1 other", "build a", "../other", "other scripts", "['$(other)']=1"],
    limit: MIB,
    check(text, number) {
      const [pattern, commandOf, allowedCall] = PATTERNS[number % PATTERNS.length];
      const command = commandOf(text);
      assert.equal(matchesCommand("git log *", `git log ${singleQuoted(text)}`), true);
      assert.equal(matchesCommand("git log *", `git log ${singleQuoted(text)}; other`), false);
      if (!matchesCommand(pattern, command)) return;
      assert.equal(matchesCommand(pattern, `${command} $(other)`), false);
      if (!fitsBash(command)) return;

      const { calls, files } = runInBash(command);

      assert.ok(calls.length <= 1 && calls.every((call) => allowedCall.test(call)), `${pattern} ran ${calls}`);
      assert.deepEqual(files, ["bin", "other", "scripts"]);
    },
  },

  "a pattern in ask": {
    pieces: [...QUOTING, ...OPERATORS, "git", "git ", "push", "pu", "sh", "other"],
    samples: ["git push", "other && git 'push' a", "git pu\\\nsh"],
    limit: MIB,
    check(text, number) {
      const push = `${disguised("git", number)} ${disguised("push", number)}`;
      assert.equal(mentionsCommand("git push *", `${text}\n${push}`), true);
      assert.equal(mentionsCommand("git push *", text.replaceAll("h", "")), false);
      // A variable can spell any word, which no reading of the text can see.
      if (mentionsCommand("git push *", text) || !fitsBash(text) || /\$[^'"]/.test(text)) return;

      const { calls } = runInBash(text, ["--restricted"]);

      assert.ok(!calls.some((call) => /^bin\/git push( |$)/.test(call)), `it ran ${calls}`);
    },
  },

  "the files of a Codex patch": {
    pieces: ["*** Add File: ", "*** Update File: ", "*** Move to: ", "\n", "\r", "\u0085", "../", "~/", "a.md", "+"],
    limit: MIB,
    check(text) {
      const indent = text.replace(/\P{White_Space}/gu, "");
      const patch = `${text}\n${indent}*** Add File: hidden.md\n+new`;

      const changes = changesIn(patch, "/app");

      assert.deepEqual(changes.at(-1), { action: "Add File", path: "/app/hidden.md" });
      assert.ok(hasSpacedPath(patch) || changes.every(({ path }) => !/\p{White_Space}$/u.test(path)));
    },
  },
};
