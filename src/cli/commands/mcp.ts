import { findBrainRoot } from "../../config/brain.ts";
import { readingTools } from "../../mcp/reading-tools.ts";
import { serve } from "../../mcp/server.ts";
import type { GlobalOptions } from "../output.ts";

export async function mcp(options: GlobalOptions) {
  await serve(readingTools(findBrainRoot(options.brain)));
}
