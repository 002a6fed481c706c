import * as z from "zod";
import { askBridge } from "../harnesses/bridge.ts";
import { defineTool, type Tool } from "./tool.ts";

const listSchema = z.array(z.object({ name: z.string(), description: z.string().optional() }));

/** The sub-agents of the run that started this server, if one did. */
export async function subAgentTools(): Promise<Tool[]> {
  if (!process.env.BF_BRIDGE) return [];
  const agents = listSchema.parse(await askBridge({ kind: "agents" }));
  return agents.map(({ name, description = `Ask the agent ${name}.` }) =>
    defineTool({
      name,
      description,
      input: z.object({
        message: z.string().min(1).describe("All that it needs, since it sees nothing of your conversation."),
      }),
      run: async ({ message }, signal) => ({
        answer: await askBridge({ kind: "spawn", agent: name, message }, signal),
      }),
    }),
  );
}
