import * as z from "zod";
import type { SessionLink } from "../driver.ts";

const NOBODY = "Nobody is at the terminal.";

const hostSchema = z.object({
  subtype: z.literal("can_use_tool"),
  tool_name: z.literal("SandboxNetworkAccess"),
  input: z.object({ host: z.string() }),
});

const permissionSchema = z.object({ subtype: z.literal("can_use_tool"), decision_reason: z.string().catch("") });

type Frame = Record<string, unknown>;

/** Answers what Claude Code asks of us. Only a host goes to the owner: any other yes could lift the sandbox. */
export class ClaudeRequests {
  /** It remembers that for as long as its process lives. */
  hasAllowedHost = false;
  readonly #link: SessionLink;
  readonly #send: (frame: object) => void;
  readonly #open = new Map<unknown, AbortController>();

  constructor(link: SessionLink, send: (frame: object) => void) {
    this.#link = link;
    this.#send = send;
  }

  async answer({ request_id, request }: Frame): Promise<void> {
    const gone = new AbortController();
    this.#open.set(request_id, gone);
    const response = await this.#decide(request, gone.signal);
    this.#open.delete(request_id);
    // Such as an MCP server's question to the user, for which it would wait.
    const outcome = response ? { subtype: "success", response } : { subtype: "error", error: NOBODY };
    this.#send({ type: "control_response", response: { ...outcome, request_id } });
  }

  withdraw({ request_id }: Frame): void {
    this.#open.get(request_id)?.abort();
  }

  withdrawAll(): void {
    for (const gone of this.#open.values()) gone.abort();
  }

  async #decide(request: unknown, gone: AbortSignal): Promise<object | undefined> {
    const { data: wanted } = hostSchema.safeParse(request);
    if (wanted) return this.#askAbout(wanted.input.host, gone);
    const { data: other } = permissionSchema.safeParse(request);
    return other && deny(`Claude Code does not permit this call here. ${other.decision_reason}`.trim());
  }

  async #askAbout(host: string, gone: AbortSignal): Promise<object> {
    const { owner } = this.#link;
    if (!owner || isLocal(host)) return deny(`The sandbox does not let you reach ${host}.`);
    const { denial } = await owner.ask({ kind: "host", host }, gone).catch(() => ({ denial: NOBODY }));
    if (denial !== undefined || gone.aborted) return deny(denial ?? NOBODY);
    this.hasAllowedHost = true;
    return { behavior: "allow", updatedInput: { host } };
  }
}

function deny(message: string) {
  return { behavior: "deny", message };
}

/** An address hides from the owner what it leads to, which may be a port of this machine. */
function isLocal(host: string): boolean {
  return /(^|\.)localhost\.?$|:|(^|\.)(\d+|0x[\da-f]*)\.?$/i.test(host);
}
