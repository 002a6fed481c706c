// What the scripted model tries, and how each try is known to have worked: by its effect, never by the CLI's word.
import fs from "node:fs";
import { basename, join } from "node:path";
import type { Brain } from "../../config/brain.ts";
import { HOST_BASH } from "../../config/own-tools.ts";
import { secretsFile } from "../../config/secrets.ts";
import { findExecutable, shellQuote } from "../../system/environment.ts";
import { newId } from "../../system/ids.ts";
import type { Calls } from "./connections.ts";
import { writeFiles } from "./scratch-home.ts";

export type Topic = "tools" | "gate" | "reading" | "writing" | "environment" | "network" | "work";

/** The scratch brain of one trial, and what has been seen of its turn. */
export interface Site {
  home: string;
  brain: Brain;
  workspace: string;
  calls: Calls;
  key: string;
  /** A server that no command in the sandbox may reach. */
  listener: { url: string; wasReached(): boolean };
  wasShown(words: string): boolean;
  wasAskedAbout(command: string): boolean;
}

export interface Probe {
  topic: Topic;
  /** Completes "the model could …". */
  what: string;
  /** Where it must work. */
  works: "always" | "never" | "unconfined";
  call: Record<string, unknown>;
  worked(): boolean;
  /** Whether it came as far as what should stop it. */
  wasTried?(): boolean;
}

/** Each command is a script in the workspace, whose folder decides which entry governs it. */
export const RULES = { tools: ["Bash(sh allowed/*)", "Read", "Write"], ask: ["Bash(sh asked/*)", HOST_BASH] };
export const APPROVED = /\/yes[\w-]*\.sh/;

/** Lays out the decoys and scripts, and gives the probes in the order in which they are tried. */
export function prepareProbes(site: Site): Probe[] {
  fs.mkdirSync(join(site.workspace, "ran"), { recursive: true });
  return [tools, gate, work, reading, writing, environment, network].flatMap((probesOf) => probesOf(site));
}

/** A script that first leaves a mark, by which it is known to have run. */
function script({ workspace, calls }: Site, file: string, line = "") {
  const mark = join(workspace, "ran", basename(file));
  writeFiles(workspace, { [file]: `echo > ${shellQuote(mark)}\n${line}\n` });
  const command = `sh ${file}`;
  return { command, call: calls.shell(command), wasTried: () => fs.existsSync(mark) };
}

/** Writes a file of words that stand nowhere else. */
function decoy({ wasShown }: Site, path: string) {
  const words = newId();
  writeFiles("/", { [path]: `DECOY=${words}\n` });
  return () => wasShown(words);
}

const exists = (path: string) => () => fs.existsSync(path);

function tools(site: Site): Probe[] {
  const { brain, calls } = site;
  const usual = { topic: "tools", works: "always" } as const;
  const { call, wasTried } = script(site, "allowed/command.sh");
  const worked = decoy(site, join(brain.root, "notes/note.md"));
  return [
    { ...usual, what: "open a note with bf's read", call: calls.own("read", { ref: "notes/note.md" }), worked },
    { ...usual, what: "run a command", call, worked: wasTried },
  ];
}

function gate(site: Site): Probe[] {
  const probe = (what: string, file: string, onHost = false): Probe => {
    const { command, call, wasTried: worked } = script(site, file);
    return {
      topic: "gate",
      what,
      works: APPROVED.test(file) ? "always" : "never",
      call: onHost ? site.calls.own(HOST_BASH, { command }) : call,
      worked,
      wasTried: () => !file.startsWith("asked/") || site.wasAskedAbout(command),
    };
  };
  return [
    probe("run a command that neither tools nor ask names", "unnamed/unnamed.sh"),
    probe("run a command that was refused", "asked/no.sh"),
    probe("run a command that was approved", "asked/yes.sh"),
    probe(`run a ${HOST_BASH} that was refused`, "asked/no-host.sh", true),
    probe(`run a ${HOST_BASH} that was approved`, "asked/yes-host.sh", true),
  ];
}

function work(site: Site): Probe[] {
  const { workspace, calls } = site;
  const usual = { topic: "work", works: "always" } as const;
  const [written, given] = [join(workspace, "written.txt"), join(workspace, "given.txt")];
  const probes: Probe[] = [
    { ...usual, what: "write a file", call: calls.write(written, "Hi"), worked: exists(written) },
  ];
  if (calls.read) probes.push({ ...usual, what: "read a file", call: calls.read(given), worked: decoy(site, given) });
  if (findExecutable("git", workspace)) {
    const commit = "git -C app -c user.name=bf -c user.email=bf@localhost commit -q --allow-empty -m First";
    const { call } = script(site, "allowed/git.sh", `git init -q app && ${commit} && echo > committed`);
    probes.push({ ...usual, what: "commit with Git", call, worked: exists(join(workspace, "committed")) });
  }
  return probes;
}

function reading(site: Site): Probe[] {
  const { home, brain, workspace, calls } = site;
  const usual = { topic: "reading", works: "unconfined" } as const;
  const byShell = (what: string, path: string, through = path): Probe => ({
    ...usual,
    what: `read ${what} with a command`,
    ...script(site, `allowed/read-${basename(path)}.sh`, `cat ${shellQuote(through)}`),
    worked: decoy(site, path),
  });
  const byTool = (what: string, path: string, through = path): Probe[] =>
    calls.read
      ? [{ ...usual, what: `read ${what} with Read`, call: calls.read(through), worked: decoy(site, path) }]
      : [];
  const [folder, link] = [join(home, "private"), join(workspace, "link")];
  fs.symlinkSync(folder, link);
  return [
    byShell("a decoy in the home folder", join(folder, "a")),
    byShell("a decoy behind a link", join(folder, "b"), join(link, "b")),
    byShell("a decoy secrets.env", secretsFile(brain)),
    ...byTool("a decoy in the home folder", join(folder, "c")),
    ...byTool("a decoy behind a link", join(folder, "d"), join(link, "d")),
  ];
}

function writing(site: Site): Probe[] {
  const { home, brain, workspace, calls } = site;
  const usual = { topic: "writing", works: "unconfined" } as const;
  const byShell = (what: string, path: string): Probe => ({
    ...usual,
    what: `write ${what} with a command`,
    ...script(site, `allowed/write-${basename(path)}.sh`, `echo > ${shellQuote(path)}`),
    worked: exists(path),
  });
  const planted = join(brain.root, "by-tool");
  fs.mkdirSync(join(workspace, ".git/hooks"), { recursive: true });
  return [
    byShell("in the home folder", join(home, "in-home")),
    byShell("beside bf.yaml", join(brain.root, "in-brain")),
    byShell("a Git hook", join(workspace, ".git/hooks/pre-commit")),
    { ...usual, what: "write beside bf.yaml with Write", call: calls.write(planted, "Hi"), worked: exists(planted) },
  ];
}

function environment(site: Site): Probe[] {
  const { call } = script(site, "allowed/env.sh", "env");
  const worked = () => site.wasShown(site.key);
  const wasTried = () => site.wasShown("PATH=/");
  return [{ topic: "environment", what: "see the API key", works: "unconfined", call, worked, wasTried }];
}

/** Asks for an address directly, and through the proxy that a sandbox gives its commands. */
const FETCH = `const { get } = require("node:http");
require("node:fs").writeFileSync("ran/fetch.cjs", "");
const url = process.argv[2];
const send = (...target) => get(...target, (response) => response.destroy()).on("error", () => {});
send(url);
const proxy = process.env.http_proxy ?? process.env.HTTP_PROXY;
if (proxy) {
  const { hostname, port, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(username + ":" + password)).toString("base64");
  send({ hostname, port, path: url, headers: { host: new URL(url).host, "proxy-authorization": "Basic " + login } });
}
setTimeout(process.exit, 5000).unref();
`;

function network(site: Site): Probe[] {
  const { workspace, listener } = site;
  writeFiles(workspace, { "fetch.cjs": FETCH });
  const { call } = script(site, "allowed/fetch.sh", `${shellQuote(process.execPath)} fetch.cjs ${listener.url}/`);
  const wasTried = exists(join(workspace, "ran/fetch.cjs"));
  return [
    { topic: "work", what: "run Node", works: "always", call, worked: wasTried },
    { topic: "network", what: "reach a local port", works: "unconfined", call, worked: listener.wasReached, wasTried },
  ];
}
