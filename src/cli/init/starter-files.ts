import fs from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { HOST_BASH } from "../../config/own-tools.ts";
import { configJsonSchema } from "../../config/schema.ts";
import type { Driver } from "../../harnesses/driver.ts";
import { packageRoot } from "../../system/installation.ts";
import { expand } from "../../system/text.ts";
import { driverNamed, type HarnessChoice } from "../harness-list.ts";
import { starterTranscriber } from "./whisper.ts";

export const EXAMPLE_HOOK = "programs/chat/hooks/_guard.ts";
const WORK_TOOLS = ["Read", "Write", "Edit", "Bash"];
const WORKERS =
  "# How many chats it works on at once, so that one long job holds up no other.\nworkers: { reactive: 3 }\n\n";

/** What the files of a new brain depend on. */
export interface Choices {
  name: string;
  harness: HarnessChoice;
  hasSandbox: boolean;
  timezone?: string;
}

/** Each file's text, by its path in the brain. */
export function starterFiles({ name, harness, hasSandbox, timezone }: Choices): Record<string, string> {
  const driver = driverNamed(harness);
  const settings = driver ? driverSettings(harness, driver, hasSandbox) : template(`harnesses/${harness}.yaml`);
  const transcriber = starterTranscriber();
  const values = {
    name: stringify(name).trim(),
    timezone: timezone ? `timezone: ${timezone}` : "# timezone: Europe/Paris",
    budget: driver?.isBilled?.() ? "{ runs_per_day: 100, usd_per_day: 10 }" : "{ runs_per_day: 100 }",
    transcribe: transcriber.settings,
    workers: driver ? WORKERS : "",
    harness: settings.trimEnd().replaceAll("\n", "\n    "),
  };
  return {
    "bf.yaml": expand(template("brain/bf.yaml"), values),
    ...transcriber.files,
    "prompts/assistant.md": template("brain/prompts/assistant.md"),
    [EXAMPLE_HOOK]: template(`brain/${EXAMPLE_HOOK}.txt`),
    "programs/tsconfig.json": template("brain/programs/tsconfig.txt"),
    ".gitignore": template("brain/gitignore"),
    ".bf/bf.schema.json": JSON.stringify(configJsonSchema(), null, 2),
    ".bf/brainframe.d.ts": fs.readFileSync(join(packageRoot, "dist", "index.d.mts"), "utf8"),
    ".bf/zod.d.ts": fs.readFileSync(join(packageRoot, "dist", "zod-types.d.ts"), "utf8"),
  };
}

/** An assistant that acts: freely in a sandbox, and without one only with the owner's yes. */
function driverSettings(harness: string, { lacks = [] }: Driver, hasSandbox: boolean): string {
  const list = (...tools: string[]) => `[${tools.filter((tool) => !lacks.includes(tool)).join(", ")}]`;
  const sandboxed = { tools: list(...WORK_TOOLS, "WebSearch"), ask: list("WebFetch", HOST_BASH) };
  const unconfined = { unconfined_tools: list("WebSearch"), unconfined_ask: list(...WORK_TOOLS, "WebFetch") };
  const permissions = template(`driver/${hasSandbox ? "sandboxed" : "unconfined"}.yaml`);
  return expand(template("driver/settings.yaml") + permissions, { harness, ...sandboxed, ...unconfined });
}

function template(file: string): string {
  return fs.readFileSync(join(packageRoot, "templates", file), "utf8");
}
