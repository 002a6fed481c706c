import fs from "node:fs";
import { findBrainRoot } from "../../config/brain.ts";
import { RUN_TOOLS } from "../../config/own-tools.ts";
import { brainTools } from "../../mcp/brain-tools.ts";
import { bridgeTools } from "../../mcp/bridge-tools.ts";
import { readingTools } from "../../mcp/reading-tools.ts";
import { serve } from "../../mcp/server.ts";
import { vaultAt } from "../../preferences/vault.ts";
import type { GlobalOptions } from "../output.ts";

export async function mcp({ brain, vault, readOnly }: GlobalOptions & { vault?: string; readOnly?: boolean }) {
  const root = vault === undefined ? findBrainRoot(brain) : fs.realpathSync(vault);
  const all = [...readingTools(root), ...brainTools(vaultAt(root))];
  const served = readOnly ? all.filter(({ name }) => RUN_TOOLS.includes(name)) : all;
  await serve([...served, ...(await bridgeTools())]);
}
