// Preloaded into `bf` by tests: flushes fail as on a damaged disk, while the working folder has a file that says so.
const fs = require("node:fs");

for (const [call, flag] of Object.entries({ fdatasync: "fail-log-flush", fsync: "fail-record-flush" })) {
  const flush = fs[call];
  fs[call] = (descriptor, done) => {
    if (!fs.existsSync(flag)) return flush(descriptor, done);
    setImmediate(done, Object.assign(new Error(`EIO: i/o error, ${call}`), { code: "EIO" }));
  };
}
