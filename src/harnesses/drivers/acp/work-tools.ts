// The shell and the file tools that a known agent gets in place of its own.
import * as z from "zod";
import { BRIDGE_DEADLINE } from "../../../config/own-tools.ts";
import { Failure } from "../../../system/failure.ts";
import { withPathInFailure } from "../../../system/opened-file.ts";
import { MIB } from "../../../system/text.ts";
import { checkArguments, inputSchemaOf } from "../../../system/tool-input.ts";
import type { DrivenTurn, SessionLink } from "../../driver.ts";
import type { ToolUse } from "../../harness.ts";
import { bashArgv, endOf } from "../../host-bash.ts";
import { isInState, pathFrom, STATE_IS_PRIVATE } from "../../path-rules.ts";
import { toolNames } from "../../permissions.ts";
import { inSandbox } from "../../sandbox/bubblewrap.ts";
import { askingOwner, openProxyFor } from "../../sandbox/session-proxy.ts";
import { editFile, editInput, readFile, readInput, writeFile, writeInput } from "./file-tools.ts";

export type Content = { type: "text"; text: string } | { type: "image"; mimeType: string; data: string };

export interface ToolDescription {
  name: string;
  /** Its name in `tools`, if that is another. */
  entry?: string;
  description: string;
  inputSchema: { type: "object"; properties?: object };
}

const MAX_OUTPUT = 32 * MIB;

const bashInput = z.strictObject({
  command: z.string().min(1),
  description: z.string().optional().describe("What it does, in a few words."),
  // Gemini CLI gives an MCP call ten minutes.
  timeout: z.int().min(1).max(BRIDGE_DEADLINE).default(120).describe("In seconds."),
});

/** `Read` would differ from our own `read` only by its case. */
const TOOLS = {
  Bash: {
    name: "shell",
    input: bashInput,
    description:
      "Runs one command with bash, and gives the end of its output. Each starts anew in your working folder, " +
      "has no input, and takes whatever it has started along when it ends.",
  },
  Read: { name: "read_file", input: readInput, description: "Reads a text file or an image, or lists a folder." },
  Write: {
    name: "write_file",
    input: writeInput,
    description: "Creates a file and its folders, or replaces all of a file.",
  },
  Edit: {
    name: "edit_file",
    input: editInput,
    description: "Replaces a piece of text in a file, which must match exactly.",
  },
};

export class WorkTools {
  readonly descriptions: ToolDescription[];
  readonly #turn: DrivenTurn;
  readonly #link: SessionLink;
  /** Why the sandbox refused hosts to the running command. */
  readonly #refusals = new Set<string>();
  #latest: Promise<unknown> = Promise.resolve();

  constructor(turn: DrivenTurn, link: SessionLink) {
    this.#turn = turn;
    this.#link = link;
    const wanted = [...toolNames(turn.agent.tools), ...(turn.skillFolders.length > 0 ? ["Read"] : [])];
    this.descriptions = Object.entries(TOOLS)
      .filter(([name]) => wanted.includes(name))
      .map(([entry, { name, description, input }]) => ({
        name,
        entry,
        description,
        inputSchema: inputSchemaOf(input),
      }));
  }

  async open(): Promise<void> {
    const { sandbox, scratch } = this.#turn;
    if (!sandbox) return;
    const onRefusal = (reason: string) => void this.#refusals.add(reason);
    await openProxyFor(this.#link, scratch(), { network: sandbox.network, ask: askingOwner(this.#link), onRefusal });
  }

  has(name: string): boolean {
    return this.descriptions.some((tool) => tool.entry === name);
  }

  /**
   * `pass` asks the gate, and gives its denial. Calls go one at a time, or a command could put a link where a file tool
   * has been let through. Rejects with a Failure in words for the model.
   */
  call(call: ToolUse, pass: () => Promise<string | undefined>, gone: AbortSignal): Promise<Content[]> {
    const result = this.#latest.then(async () => {
      const run = this.#prepare(call, gone);
      const denial = await pass();
      if (denial !== undefined) throw new Failure(denial);
      const content = await run();
      return [typeof content === "string" ? { type: "text" as const, text: content } : content];
    });
    this.#latest = result.catch(() => {});
    return result;
  }

  /** Checks the arguments first, so that nobody is asked about a call that cannot run. */
  #prepare({ name, args }: ToolUse, gone: AbortSignal): () => Promise<Content | string> {
    const onFile = <Input extends { file_path: string }>(
      schema: z.ZodType<Input>,
      use: (path: string, input: Input) => Content | string,
    ) => {
      const input = checkArguments(schema, args);
      return () => withPathInFailure(input.file_path, async () => use(this.#pathOf(input.file_path), input));
    };
    if (name === "Read") return onFile(readInput, readFile);
    if (name === "Write") return onFile(writeInput, writeFile);
    if (name === "Edit") return onFile(editInput, editFile);
    const input = checkArguments(bashInput, args);
    return () => this.#runCommand(input, gone);
  }

  #pathOf(given: string): string {
    const { folder, brain } = this.#turn;
    const path = pathFrom(folder, given);
    if (isInState(brain, path)) throw new Failure(STATE_IS_PRIVATE);
    return path;
  }

  async #runCommand({ command, timeout }: z.output<typeof bashInput>, gone: AbortSignal): Promise<string> {
    const { sandbox, scratch } = this.#turn;
    const argv = sandbox ? inSandbox(sandbox, scratch(), bashArgv(command)) : bashArgv(command);
    const limits = { timeout, maxBytes: MAX_OUTPUT, isPaused: this.#link.owner?.isWaiting };
    this.#refusals.clear();
    const { stdout, error, parts } = await this.#link.runForModel({ argv, ...limits }, gone);
    const ending = error && `The command ${parts?.cause ?? error}.`;
    const lines = [endOf(stdout.toString()).trimEnd(), ...this.#refusals, ending];
    return lines.filter(Boolean).join("\n") || "It printed nothing.";
  }
}
