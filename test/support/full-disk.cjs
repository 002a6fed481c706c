// Preloaded into `bf` by tests: commits fail while the working folder has a file `disk-full`.
const { existsSync } = require("node:fs");
const { interceptCommits } = require("./commits.cjs");

interceptCommits((commit) => {
  if (!existsSync("disk-full")) return commit();
  throw Object.assign(new Error("database or disk is full"), { code: "ERR_SQLITE_ERROR", errcode: 13 });
});
