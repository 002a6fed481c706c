import * as fs from "node:fs";
import { join, relative } from "node:path";
import { dream } from "../../src/preferences/dream/dream.ts";
import { vaultAt } from "../../src/preferences/vault.ts";
import { scratchFolder } from "../support/brain.js";

// Notes are written here as text, so that the tests do not lean on the writers that they check.

export const NOW = Date.parse("2026-03-20T12:00:00Z");

export function daysAgo(days) {
  return new Date(NOW - days * 86_400_000).toISOString().replace(".000Z", "Z");
}

function note(fields, body = "") {
  const lines = Object.entries(fields).filter(([, value]) => value !== undefined);
  return `---\n${lines.map(([key, value]) => `${key}: ${value}\n`).join("")}---\n${body}`;
}

export function signal(id, topic, { sign = "positive", age = 1, folder = "inbox", ...more } = {}) {
  const stated = { topic, signal: sign, agent: "coder", principle: `Principle of ${id}` };
  const fields = { kind: "brain-signal", id, created_at: daysAgo(age), tags: "[brain]", ...stated, ...more };
  return { [`${folder}/${id}.md`]: note(fields) };
}

/** One signal for each `+` or `-`, named `sig-TOPIC-1` and so on. */
export function signals(topic, signs, { from = 1, ...more } = {}) {
  const one = (mark, index) =>
    signal(`sig-${topic}-${from + index}`, topic, { sign: mark === "+" ? "positive" : "negative", ...more });
  return Object.assign({}, ...[...signs].map(one));
}

/** A rule on trial, with one positive signal behind it. */
export function rule(slug, { body, ...more } = {}) {
  const fields = {
    kind: "brain-preference",
    id: `pref-${slug}`,
    created_at: daysAgo(5),
    unconfirmed_until: daysAgo(-9),
    tags: "[brain, brain/preference]",
    topic: slug,
    _status: "unconfirmed",
    principle: `Mind ${slug}`,
    _evidenced_by: `["[[sig-${slug}-0]]"]`,
    ...more,
  };
  return {
    [`preferences/pref-${slug}.md`]: note(fields, body),
    ...signal(`sig-${slug}-0`, fields.topic, { age: 6, folder: "inbox/processed" }),
  };
}

export function retired(slug, more = {}) {
  const stated = { created_at: daysAgo(60), tags: "[brain]", topic: slug, _status: "retired", principle: "Once so" };
  const ending = { retired_at: daysAgo(40), retired_reason: "stale-no-evidence" };
  return {
    [`retired/ret-${slug}.md`]: note({ kind: "brain-retired", id: `ret-${slug}`, ...stated, ...ending, ...more }),
  };
}

const RESULTS = { a: "applied", v: "violated", o: "outdated" };

/** A log of its own, with one event for each letter: applied, violated or outdated. */
export function evidence(slug, letters, { age = 0, device = slug, ...more } = {}) {
  const ts = daysAgo(age);
  const payload = (letter) => ({
    preference: `[[pref-${slug}]]`,
    artifact: "[[work]]",
    result: RESULTS[letter],
    ...more,
  });
  const line = (letter) => `${JSON.stringify({ ts, kind: "apply-evidence", payload: payload(letter) })}\n`;
  return { [`log/${ts.slice(0, 10)}.${device}.jsonl`]: [...letters].map(line).join("") };
}

export function settings(yaml) {
  return { "_brain.yaml": `schema_version: 1\n${yaml}\n` };
}

/** A vault in a scratch folder, with these files inside Brain/. */
export function createVault(...files) {
  return vaultIn(scratchFolder(), ...files);
}

export function vaultIn(root, ...files) {
  const vault = vaultAt(root);
  const read = (path) => fs.readFileSync(join(vault.folder, path), "utf8");
  function write(...groups) {
    for (const [path, text] of groups.flatMap(Object.entries)) {
      fs.mkdirSync(join(vault.folder, path, ".."), { recursive: true });
      fs.writeFileSync(join(vault.folder, path), text);
    }
  }
  /** Every file's bytes, by its path inside Brain/. */
  function tree() {
    const paths = fs.readdirSync(vault.folder, { recursive: true }).map((path) => join(vault.folder, path));
    const plain = paths.filter((path) => fs.statSync(path).isFile()).sort();
    return Object.fromEntries(plain.map((path) => [relative(vault.folder, path), fs.readFileSync(path, "latin1")]));
  }
  write(settings(""), ...files);
  return {
    ...vault,
    read,
    write,
    tree,
    field: (path, key) => new RegExp(`^${key}: "?(.*?)"?$`, "m").exec(read(path))?.[1],
    notesIn: (folder) => fs.readdirSync(join(vault.folder, folder)).filter((name) => name.endsWith(".md")),
    dream: (daysLater = 0, request = {}) => dream(vault, { now: NOW + daysLater * 86_400_000, ...request }),
  };
}
