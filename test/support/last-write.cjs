// Preloaded into `bf` by tests: after TEST_WRITES_LEFT writes, a file can still be created, but takes no content.
const fs = require("node:fs");

let left = Number(process.env.TEST_WRITES_LEFT);
const { writeFileSync } = fs;

// Appending goes through this function too.
fs.writeFileSync = (file, content, options) => {
  if (left-- > 0) return writeFileSync(file, content, options);
  writeFileSync(file, "", options);
  throw Object.assign(new Error(`ENOSPC: no space left on device, write '${file}'`), { code: "ENOSPC" });
};
