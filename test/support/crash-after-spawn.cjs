// Preloaded into `bf` by tests: it kills itself the moment that its first child exists.
const processes = require("node:child_process");

const { spawn } = processes;

processes.spawn = (...args) => {
  spawn(...args);
  process.kill(process.pid, "SIGKILL");
};
