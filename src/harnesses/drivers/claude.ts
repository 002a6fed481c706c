import fs from "node:fs";
import { join } from "node:path";
import { isObject, parseJson } from "../../system/json.ts";
import type { Driver } from "../driver.ts";

export const claude: Driver = {
  launch({ agent, system, prompt, model, schema, scratch, toolHooks }) {
    if (toolHooks) throw new Error("tool hooks cannot be enforced on claude");
    const tools = agent.tools ?? [];
    const servers = { mcpServers: { bf: { command: "bf", args: ["mcp", "--read-only"] } } };
    fs.writeFileSync(join(scratch, "system.md"), system);
    const argv = [
      ...["claude", "--print", "--output-format=json", `--json-schema=${JSON.stringify(schema)}`],
      ...[`--tools=${[...new Set(tools.map((tool) => tool.replace(/\(.*/s, "")))]}`, "--permission-mode=dontAsk"],
      ...[`--allowedTools=${["mcp__bf", ...tools]}`, `--mcp-config=${JSON.stringify(servers)}`, "--strict-mcp-config"],
      ...["--setting-sources=user", `--append-system-prompt-file=${join(scratch, "system.md")}`],
      ...(model ? [`--model=${model}`] : []),
      ...(agent.args ?? []),
    ];
    return { argv, stdin: prompt, variables: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1" } };
  },

  read(stdout) {
    const json = parseJson(stdout);
    const result = json.fault === undefined && isObject(json.value) ? json.value : {};
    const usage = { usd: typeof result.total_cost_usd === "number" ? result.total_cost_usd : undefined };
    return result.is_error ? { usage, failure: "reported an error" } : { usage, reply: result.structured_output };
  },

  answerHook: () => Promise.reject(new Error("no hook was asked for")),
};
