// A test brain as a sandbox meets it: a user who is not root, a working PATH, and hosts that are our own mocks.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { bfScript } from "../../support/brain.js";
import { startProcess } from "../../support/process.js";
import { requireComponent } from "../components.mjs";

const NOBODY = 65534;

/** Routed to loopback in the tests' own network. It is withdrawn from use, yet no proxy takes it for a local one. */
const PUBLIC_ADDRESS = "192.88.99.7";

const HOSTS = `127.0.0.1 localhost inward.wild.example
${PUBLIC_ADDRESS} registry.example unlisted.example second.example outward.wild.example
`;

const PROGRAMS = [
  ...["bash", "bwrap", "socat", "curl", "python3", "setsid", "mkdir", "ln", "mv", "cp", "rm", "chmod", "touch", "ls"],
  ...["dirname", "grep", "sed", "mktemp", "id"],
];

/** Call it after the driver's `connect`. From then on, `bf` and `asUser` run as a user who is not root. */
export function prepareMachine(brain) {
  if (process.env.TEST_ISOLATION !== "namespaces") {
    throw new Error("This test needs namespaces: start it with `npm run test:real`, where `unshare` works.");
  }
  const link = (file, name) => fs.existsSync(join(brain.bin, name)) || fs.symlinkSync(file, join(brain.bin, name));
  for (const name of PROGRAMS)
    link(fs.existsSync(`/usr/bin/${name}`) ? `/usr/bin/${name}` : requireComponent(name), name);
  link(join(dirname(process.execPath), "npm"), "npm");
  brain.write("../hosts", HOSTS);
  const mountHosts = `'${requireComponent("mount")}' --bind "$0" /etc/hosts && exec "$@"`;
  const withHosts = [requireComponent("unshare"), "--mount", "/bin/sh", "-c", mountHosts, brain.path("../hosts")];
  const user = otherUser();
  const wrap = (argv) => {
    if (user.isReal) execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, brain.scratch]);
    return [...withHosts, ...user.wrapper, ...argv];
  };
  const command = brain.command.bind(brain);
  brain.command = (...args) => wrap(command(...args));
  const asUser = (script, cwd) => startProcess(wrap(["/bin/sh", "-c", script]), { cwd, env: brain.env }).exited;
  return { asUser };
}

/** Where root is only a namespace's, or the checkout is closed to others, a further namespace gives up root. */
function otherUser() {
  const real = [requireComponent("setpriv"), `--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups"];
  const [program, ...args] = [...real, process.execPath, "-e", "fs.readFileSync(process.argv[1])", bfScript];
  if (spawnSync(program, args, { cwd: "/" }).status === 0) return { isReal: true, wrapper: real };
  // Codex keeps a folder in /tmp for each user id, and the real nobody's would be closed to this one.
  return { wrapper: [requireComponent("unshare"), "--map-user=1", "--map-group=1"] };
}

/**
 * One web server under every name of HOSTS, on one port. It serves what `folder` holds, and "Reached." for the rest.
 * Gives `{port, address, paths}`, where `paths` are all that were asked.
 */
export async function startHosts(folder) {
  execFileSync(requireComponent("ip"), ["route", "replace", "local", `${PUBLIC_ADDRESS}/32`, "dev", "lo"]);
  const paths = [];
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, "http://mock");
    paths.push(pathname);
    const file = join(folder, pathname);
    response.end(fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : "Reached.");
  });
  await once(server.listen(0, "0.0.0.0"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port, address: PUBLIC_ADDRESS, paths };
}

/** The ids of the processes whose arguments hold `mark`. */
export function processesWith(mark) {
  const lines = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return lines.filter((line) => line.includes(mark)).map((line) => Number.parseInt(line, 10));
}
