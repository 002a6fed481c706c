// What the real CLIs printed against a mock model, less the members that say nothing about the outcome.
import { install } from "../support/one-assistant.js";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

const claudeInit = (status = "connected") => ({
  type: "system",
  subtype: "init",
  mcp_servers: [{ name: "bf", status }],
});
const claudeMessage = (model, block) => ({ type: "assistant", message: { model, content: [block] } });
const claudeResult = (members) => ({ type: "result", subtype: "success", num_turns: 1, total_cost_usd: 0, ...members });

export const claude = {
  errorResult: (result, status = null) =>
    claudeResult({ is_error: true, api_error_status: status, result, usage: { output_tokens: 0 } }),
  error: (text, status, ...before) =>
    lines(
      claudeInit(),
      ...before,
      claudeMessage("<synthetic>", { type: "text", text }),
      claude.errorResult(text, status),
    ),
  answer: (say, toolStatus) =>
    lines(
      claudeInit(toolStatus),
      claudeMessage("claude-opus-5-6", { type: "tool_use", name: "StructuredOutput" }),
      claudeResult({ is_error: false, num_turns: 2, structured_output: { say, wake: null } }),
    ),
  toolCall: claudeMessage("claude-opus-5-6", { type: "tool_use", name: "Bash" }),
};

const codexStart = [{ type: "thread.started" }, { type: "turn.started" }];

export const codex = {
  error: (message, ...before) =>
    lines(...codexStart, ...before, { type: "error", message }, { type: "turn.failed", error: { message } }),
  answer: (say, ...before) =>
    lines(
      ...codexStart,
      ...before,
      { type: "item.completed", item: { type: "agent_message", text: JSON.stringify({ say, wake: null }) } },
      { type: "turn.completed", usage: { input_tokens: 2, output_tokens: 2 } },
    ),
  toolCall: { type: "item.started", item: { type: "command_execution" } },
  image: (data) => ({
    type: "item.completed",
    item: { type: "mcp_tool_call", result: { content: [{ type: "image", data }] } },
  }),
};

const piUsage = { usd: 0, input_tokens: 0, output_tokens: 0 };

export const pi = {
  error: (error, hasCalledTool = false) => lines({ error, hasCalledTool, usage: piUsage }),
  answer: (say) => lines({ reply: { say, wake: null }, hasCalledTool: false, usage: piUsage }),
};

/** Whole outputs, which test/real/transcripts.test.js records: what the model did, and where that leaves the job. */
export const TRANSCRIPTS = ["codex", "pi"].flatMap((harness) => [
  { harness, steps: ["answer"], state: "done" },
  { harness, steps: ["call", "answer"], state: "done" },
  { harness, steps: ["outage"], state: "queued" },
  { harness, steps: ["call", "outage"], state: "uncertain" },
]);

export const transcriptFile = ({ harness, steps }) =>
  new URL(`transcripts/${harness}-${steps.join("-")}.json`, import.meta.url);

const hooks = [{ key: "ours", source: "sessionFlags", currentHash: "hash" }];
export const HOOK_LISTING = JSON.stringify({ id: "hooks", result: { data: [{ hooks }] } });

/** Puts stand-ins for the three CLIs on a brain's PATH. Each runs the script replay/AGENT, which `replay` writes. */
export function installReplays(brain) {
  const script = `[ "$1" = app-server ] && echo '${HOOK_LISTING}' && exit
    cat > "$BF_BRAIN/replay/$BF_PROGRAM.prompt"
    . "$BF_BRAIN/replay/$BF_PROGRAM"`;
  for (const name of ["claude", "codex", "pi"]) install(brain, name, script);
}

/** Makes the stand-in print `stdout` for `agent`, and then run the shell commands in `then`. */
export function replay(brain, agent, stdout, then = "exit 0") {
  brain.write(`replay/${agent}.out`, stdout);
  brain.write(`replay/${agent}`, `cat "$BF_BRAIN/replay/${agent}.out"\n${then}\n`);
}
