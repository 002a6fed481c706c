// Preloaded into `bf` by tests: a real SIGKILL at a chosen change to a file system, or halfway through a write.
// Without TEST_CRASH_STEP it kills nothing, and ends stderr with the number of such points.
const fs = require("node:fs");

const WRITES = ["writeFileSync", "appendFileSync"];
const OTHERS = ["mkdirSync", "renameSync", "rmSync", "rmdirSync", "unlinkSync"];
let points = 0;

function point(lastAct) {
  points += 1;
  if (points !== Number(process.env.TEST_CRASH_STEP)) return;
  lastAct?.();
  process.kill(process.pid, "SIGKILL");
}

function half(content) {
  const bytes = Buffer.from(content);
  return bytes.subarray(0, bytes.length >> 1);
}

let isInside = false;
for (const name of [...WRITES, ...OTHERS]) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (isInside || !String(path).startsWith(process.cwd())) return real(path, ...rest);
    isInside = true;
    try {
      point();
      if (WRITES.includes(name)) point(() => real(path, half(rest[0]), rest[1]));
      return real(path, ...rest);
    } finally {
      isInside = false;
    }
  };
}

process.on("exit", () => fs.writeSync(2, `\n${points}`));
