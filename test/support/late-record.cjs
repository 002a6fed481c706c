// Preloaded: another bf puts its brain.json in place just after this one has failed to read it.
const fs = require("node:fs");

const { readFileSync } = fs;
fs.readFileSync = (file, ...rest) => {
  try {
    return readFileSync(file, ...rest);
  } catch (error) {
    if (String(file).endsWith("/brain.json")) fs.renameSync(String(file).replace(/brain.json$/, ".draft"), file);
    throw error;
  }
};
