import fs from "node:fs";
import { findBrainRoot } from "../../config/brain.ts";
import { brainTools } from "../../mcp/brain-tools.ts";
import { readingTools } from "../../mcp/reading-tools.ts";
import { serve } from "../../mcp/server.ts";
import { subAgentTools } from "../../mcp/sub-agent-tools.ts";
import { vaultAt } from "../../preferences/vault.ts";
import type { GlobalOptions } from "../output.ts";

export async function mcp({ brain, vault, readOnly }: GlobalOptions & { vault?: string; readOnly?: boolean }) {
  const root = vault === undefined ? findBrainRoot(brain) : fs.realpathSync(vault);
  await serve([...readingTools(root), ...(readOnly ? [] : brainTools(vaultAt(root))), ...(await subAgentTools())]);
}
