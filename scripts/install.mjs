// Installs the dependencies when they are missing or older than the lock file, so `npm test` works on a fresh clone.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) {
  // Under `npm install --global GIT_URL`, this npm would inherit that the install is global.
  const here = ["--global=false", "--prefix=.", "--dry-run=false"];
  execFileSync("npm", ["ci", ...here, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], {
    stdio: ["ignore", 2, 2],
  });
}
