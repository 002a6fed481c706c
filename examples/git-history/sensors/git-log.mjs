// Prints a record for each commit that was made in a window: git-log.mjs REPOSITORY START END
import { spawnSync } from "node:child_process";

const [repository, ...window] = process.argv.slice(2);
const [start, end] = window.map(Date.parse);

function git(...args) {
  const options = { encoding: "utf8", maxBuffer: 64 * 1024 * 1024, stdio: ["ignore", "pipe", "inherit"] };
  const { status, stdout, error } = spawnSync("git", ["-C", repository, ...args], options);
  if (status === 0) return stdout;
  // Failing keeps the window open, so the next run covers it.
  console.error(error?.message ?? `git cannot read ${repository}`);
  process.exit(1);
}

function toRecord(commit) {
  const [id, seconds, author, title, ...body] = commit.split("\n");
  const time = new Date(seconds * 1000).toISOString();
  return { id, title, text: body.join("\n").trim(), time, attributes: { author } };
}

// Only a NUL cannot occur in a commit message, so -z separates the commits with one.
const format = ["-z", "--format=%H%n%ct%n%an%n%s%n%b", "--encoding=UTF-8", "--no-show-signature"];
const log = git("log", "--branches", "--remotes", `--since=${new Date(start).toISOString()}`, ...format);
const records = log.split("\0").filter(Boolean).map(toRecord);
for (const record of records) {
  const time = Date.parse(record.time);
  if (time >= start && time < end) console.log(JSON.stringify(record));
}
