import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { lost } from "./lines.js";

/** Fails unless `gather` finds every line of a list in surface/. Under `npm run surface`, then adds the new ones. */
export async function expectKept(name, gather) {
  const file = join(import.meta.dirname, "surface", `${name}.txt`);
  const released = fs.readFileSync(file, "utf8").split("\n").filter(Boolean);
  const today = await gather(released);

  expect(lost(released, today)).toEqual([]);

  const all = [...new Set([...released, ...today])].sort();
  if (process.env.EXTEND_SURFACE) fs.writeFileSync(file, `${all.join("\n")}\n`);
  else expect(released).not.toEqual([]);
}
