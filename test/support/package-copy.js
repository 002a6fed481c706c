import fs from "node:fs";
import { basename, join } from "node:path";
import { repository } from "./brain.js";

/** Copies the built package into `folder`, with nothing compiled yet. Gives the function that finds a file there. */
export function copyPackage(folder) {
  const filter = (path) => basename(path) !== "compiled";
  for (const name of ["package.json", "dist", "templates"]) {
    fs.cpSync(join(repository, name), join(folder, name), { recursive: true, filter });
  }
  return (file) => join(folder, file);
}
