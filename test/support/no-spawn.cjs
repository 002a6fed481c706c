// Preloaded into `bf` by tests: as without memory, it can start no child while the brain has a file `no-spawn`.
const fs = require("node:fs");
const processes = require("node:child_process");

const { spawn } = processes;

processes.spawn = (...args) => {
  if (fs.existsSync("no-spawn")) throw Object.assign(new Error("spawn ENOMEM"), { code: "ENOMEM" });
  return spawn(...args);
};
