// The part of the sandbox that runs inside pi, whose working folder is the driver's scratch folder.
import fs from "node:fs";
import { FILE_TOOLS_BUSY, REFUSALS } from "../harnesses/drivers/pi-report.ts";
import type { Content, Pi } from "./pi-api.ts";

const FILE_TOOLS = ["read", "write", "edit"];

/** pi checks all the calls of a response before it runs any, so its commands find the file and wait. */
export function markFileTools(pi: Pi): void {
  const busy = new Set<string>();
  pi.on("tool_call", ({ toolName, toolCallId }) => {
    if (!FILE_TOOLS.includes(toolName)) return;
    busy.add(toolCallId);
    fs.writeFileSync(FILE_TOOLS_BUSY, "");
  });
  pi.on("tool_execution_end", ({ toolCallId }) => {
    busy.delete(toolCallId);
    if (busy.size === 0) fs.rmSync(FILE_TOOLS_BUSY, { force: true });
  });
}

/** Why hosts were refused since the last command ended, for the model. */
export function takeRefusals(): Content {
  if (!fs.existsSync(REFUSALS)) return [];
  const reasons = new Set(fs.readFileSync(REFUSALS, "utf8").trim().split("\n"));
  fs.rmSync(REFUSALS);
  return [{ type: "text", text: [...reasons].slice(0, 10).join("\n") }];
}
