import * as z from "zod";
import { isObject } from "../system/json.ts";
import { block } from "./fields.ts";
import { harnessNeeds } from "./harness-variables.ts";

// The setting `mcp`, in the form that agent CLIs keep in their JSON files.

/** `${NAME}`, or `${NAME:-DEFAULT}`. */
const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/** In the name of a tool, two underscores end that of its server. */
const SERVER_NAME = /^[A-Za-z\d]+(?:[-_][A-Za-z\d]+)*$/;

type Texts = Record<string, string>;

export type McpServer =
  { type?: "stdio"; command: string; args?: string[]; env?: Texts } | { type?: "http"; url: string; headers?: Texts };

const withSecrets = z
  .string()
  .refine((text) => !text.replace(REFERENCE, "").includes("${"), `must name a secret as \${NAME}`);

const values = (key: z.ZodString) => z.record(key, withSecrets).optional();

const written = block({
  type: z
    .enum(["stdio", "http", "streamable-http", "streamableHttp"], {
      error: ({ input }) =>
        input === "sse" ? "not every harness speaks sse; use http, with the server's address for it" : undefined,
    })
    .optional(),
  command: z.string({ error: "must be the program alone; put the rest under args" }).min(1).optional(),
  args: z.array(z.string()).optional(),
  env: values(z.string().regex(/^[A-Za-z_]\w*$/, "must be letters, digits and underscores")),
  url: z.string().refine(isWebAddress, "must be an address that starts with http:// or https://").optional(),
  headers: values(z.string().regex(/^[\w-]+$/, "must be that of a header, such as Authorization")),
});

type Written = z.output<typeof written>;

const server = written
  .superRefine((given, context) => {
    for (const [key, message] of [...mismatches(given), ...misplacedSecrets(given)]) {
      context.addIssue({ code: "custom", path: [key], message });
    }
  })
  .transform(({ command = "", args, env, url, headers }): McpServer => {
    return url === undefined ? { type: "stdio", command, args, env } : { type: "http", url, headers };
  });

const serverName = z
  .string()
  .regex(SERVER_NAME, "must be letters and digits, with single hyphens or underscores between them")
  .refine((name) => name !== "bf", "bf is taken by Brainframe's own server; choose another");

export const mcpServers = z.preprocess(unwrap, z.record(serverName, server));

/** A whole file has the servers under this one key. */
function unwrap(given: unknown): unknown {
  return isObject(given) && Object.keys(given).join() === "mcpServers" ? given.mcpServers : given;
}

function isWebAddress(text: string): boolean {
  return /^https?:\/\//.test(text) && URL.canParse(text);
}

type Mistake = [key: keyof Written, message: string];

function* mismatches(given: Written): Generator<Mistake> {
  const isRemote = given.type ? given.type !== "stdio" : given.url !== undefined;
  if (isRemote && given.url === undefined) yield ["url", `is required for the type ${given.type}; add it`];
  if (!isRemote && given.command === undefined) yield ["command", "is required; add it, or the url of a remote server"];
  const strays = isRemote ? (["command", "args", "env"] as const) : (["url", "headers"] as const);
  for (const key of strays.filter((one) => given[one] !== undefined)) {
    yield [key, `does not apply to a server with a ${isRemote ? "url" : "command"}; remove it`];
  }
}

/** Any user of the machine can read arguments, and errors quote an address. A server may expand its own `env`. */
function* misplacedSecrets(given: Written): Generator<Mistake> {
  for (const key of ["command", "args", "url"] as const) {
    // Claude Code would itself fill in a name that it has in its own environment.
    const isLeftToServer = (one: string) => key === "args" && given.env?.[one] && !harnessNeeds(one);
    const name = namesIn([given[key] ?? []].flat()).find((one) => !isLeftToServer(one));
    if (name) yield [key, `\${${name}} is filled in only under env and headers; move it there, or write it out`];
  }
}

function namesIn(texts: string[]): string[] {
  return texts.flatMap((text) => [...text.matchAll(REFERENCE)].map(([, name = ""]) => name));
}

/** Its `env` or its `headers`. */
export function valuesOf(server: McpServer): Texts {
  return ("url" in server ? server.headers : server.env) ?? {};
}

export function mcpSecretNames({ mcp = {} }: { mcp?: Record<string, McpServer> }): string[] {
  return Object.values(mcp).flatMap((server) => namesIn(Object.values(valuesOf(server))));
}

export function fillSecrets(server: McpServer, secretOf: (name: string, fallback?: string) => string): McpServer {
  const fill = (text: string) => text.replace(REFERENCE, (_, name, fallback) => secretOf(name, fallback));
  const filled = Object.fromEntries(Object.entries(valuesOf(server)).map(([key, text]) => [key, fill(text)]));
  return "url" in server ? { ...server, headers: filled } : { ...server, env: filled };
}

/** The server that a name such as `mcp__SERVER__TOOL` or `mcp__SERVER` belongs to. */
export function mcpServerOf(name: string): string | undefined {
  return /^mcp__(.+?)(?:__|$)/s.exec(name)?.[1];
}
