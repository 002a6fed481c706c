// Installs those of the components in components.mjs that are missing: all, or the named ones.
import { spawnSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { condaComponents, debianComponents, findComponent, installFolder, npmComponents } from "./components.mjs";

function installFromNpm(name) {
  const release = `${npmComponents[name].package}@${npmComponents[name].version}`;
  console.log(`Installing ${release}`);
  // Moved into place when whole, so an interrupted install is not taken for a finished one.
  const folder = installFolder(name);
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  const options = ["--prefix", partial, "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
  run("npm", ["install", ...options, release]);
  rmSync(folder, { recursive: true, force: true });
  renameSync(partial, folder);
  if (!findComponent(name)) fail(`${release} has no program for ${process.platform} on ${process.arch}.`);
}

function installFromConda(name) {
  const release = `${condaComponents[name].package}=${condaComponents[name].version}`;
  if (!findComponent("micromamba")) fail(`Installing ${release} needs micromamba on PATH.`);
  console.log(`Installing ${release}`);
  rmSync(installFolder(name), { recursive: true, force: true });
  run("micromamba", [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    installFolder(name),
    "--channel",
    "conda-forge",
    release,
  ]);
}

function installFromDebian(names) {
  const packages = names.map((name) => debianComponents[name]);
  if (process.getuid() !== 0 || !findComponent("apt-get")) {
    fail(`Missing: ${names.join(", ")}. On Debian: sudo apt-get install ${packages.join(" ")}`);
  }
  run("apt-get", ["update", "--quiet"]);
  run("apt-get", ["install", "--yes", "--quiet", "--no-install-recommends", ...packages]);
  if (names.includes("dovecot")) retireService("dovecot");
}

/** Debian starts a server that it installs, now and at every boot. The tests run their own. */
function retireService(name) {
  run("invoke-rc.d", [name, "stop"]);
  run("update-rc.d", [name, "disable"]);
}

function run(program, args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  const { status } = spawnSync(program, args, { stdio: "inherit", env });
  if (status !== 0) fail(`\`${program} ${args.join(" ")}\` failed.`);
}

function fail(reason) {
  console.error(`The real-component tests cannot run. ${reason}`);
  process.exit(1);
}

const named = process.argv.slice(2);
const isWanted = (name) => named.length === 0 || named.includes(name);
const missingFrom = (table) => Object.keys(table).filter((name) => isWanted(name) && !findComponent(name));

for (const name of missingFrom(npmComponents)) installFromNpm(name);
for (const name of missingFrom(condaComponents)) installFromConda(name);

const missingTools = process.platform === "linux" ? missingFrom(debianComponents) : [];
if (missingTools.length > 0) installFromDebian(missingTools);
