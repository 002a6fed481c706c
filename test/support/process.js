import { spawn } from "node:child_process";
import { once } from "node:events";
import { afterTest } from "./cleanup.js";
import { until } from "./wait.js";

/** Starts a process that ends with the test at the latest, and collects what it prints. */
export function startProcess([program, ...args], { cwd, env, stdin = "" }) {
  const child = spawn(program, args, { cwd, env });
  const running = { pid: child.pid, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      running[name] += text;
    });
  }
  child.stdin.on("error", () => {}).end(stdin);

  /** Resolves with `{code, signal, stdout, stderr, json}`. */
  running.exited = once(child, "close").then(([code, signal]) => ({
    code,
    signal,
    stdout: running.stdout,
    stderr: running.stderr,
    json: parseIfJson(running.stdout),
  }));
  running.stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return running.exited;
  };
  /** The JSON lines printed so far that have all the given fields. */
  running.events = (fields = {}) => jsonLines(running.stdout).filter((event) => hasFields(event, fields));
  /** Waits for the `count`th JSON line that has the given fields. */
  running.event = (fields, count = 1) => explain(until(() => running.events(fields)[count - 1]));
  /** Waits until stderr matches. */
  running.complaint = (pattern) => explain(until(() => running.stderr.match(pattern)));

  function explain(waiting) {
    return waiting.catch((cause) => {
      throw new Error(`Gave up waiting.\nstdout:\n${running.stdout}\nstderr:\n${running.stderr}`, { cause });
    });
  }

  afterTest(() => running.stop());
  return running;
}

/** Parses the complete lines of `text`. */
export function jsonLines(text) {
  const lines = text.split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

function hasFields(value, fields) {
  return Object.entries(fields).every(([key, expected]) => value[key] === expected);
}

function parseIfJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
