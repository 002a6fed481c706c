import fs from "node:fs";
import { join } from "node:path";
import type { Brain } from "../../config/brain.ts";
import { openBrain } from "../../config/state-folder.ts";
import { packageRoot } from "../../system/installation.ts";
import { expand } from "../../system/text.ts";

/** Keeps the brain and its state in `scratch`, for this process and for every `bf` that it starts. */
export function createScratchBrain(scratch: string): Brain {
  const root = join(scratch, "brain");
  fs.cpSync(join(packageRoot, "templates", "demo"), root, { recursive: true });
  const file = join(root, "bf.yaml");
  fs.writeFileSync(file, expand(fs.readFileSync(file, "utf8"), { node: JSON.stringify(process.execPath) }));
  process.env.XDG_STATE_HOME = join(scratch, "state");
  return openBrain(root);
}

export function writeToChannel({ root }: Brain, text: string): void {
  fs.appendFileSync(join(root, "inbox.txt"), `${text}\n`);
}
