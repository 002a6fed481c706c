import type { Agent } from "../config/agent.ts";
import { Failure } from "../system/failure.ts";
import { isObject, parseJson } from "../system/json.ts";
import { logPath } from "../system/log.ts";
import { decodeUtf8 } from "../system/text.ts";
import { type Reply, replySchemaOf } from "./reply.ts";

export interface Answer extends Partial<Omit<Reply, "say">> {
  /** Empty when the agent stays silent. */
  text: string;
  /** What else the harness's JSON held. */
  output?: object;
}

/** Finds the answer in what a harness printed. Throws a Failure, which never quotes it, when there is none. */
export function readAnswer(agent: Agent, stdout: Buffer): Answer {
  const refusal = (reason: string) => new Failure(`${reason}; see ${logPath(agent.name)}`);
  const text = decodeUtf8(stdout);
  if (text === undefined) throw refusal("the harness's output is not valid UTF-8");
  const json = parseJson(text);
  const output = json.fault === undefined && isObject(json.value) ? json.value : undefined;
  if (output?.is_error === true) throw refusal("the harness reported an error (is_error) in place of an answer");
  if (!agent.reply) return { text: text.trimEnd() };

  const reply = replySchemaOf(agent).safeParse(output && takeAt(output, agent.reply.path));
  if (!output || !reply.success) {
    const place = agent.reply.path || "the top of the output";
    throw refusal(`assistant reply at ${place} is missing or does not match bf schema --kind assistant-reply`);
  }
  const { say, ...asked } = reply.data;
  const hasMore = agent.reply.path !== "" && Object.keys(output).length > 0;
  return { text: say?.trim() ? say : "", ...asked, output: hasMore ? output : undefined };
}

/** Takes the value at a JSON Pointer out of `root`. An array keeps a null in its place, so indices stay. */
function takeAt(root: object, pointer: string): unknown {
  const steps = pointer.split("/").slice(1);
  const keys = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const last = keys.pop();
  if (last === undefined) return root;
  const parent = keys.reduce<unknown>(memberOf, root);
  const value = memberOf(parent, last);
  if (Array.isArray(parent) && value !== undefined) parent[Number(last)] = null;
  if (isObject(parent)) delete parent[last];
  return value;
}

function memberOf(container: unknown, key: string): unknown {
  if (Array.isArray(container)) return /^(0|[1-9]\d*)$/.test(key) ? container[Number(key)] : undefined;
  return isObject(container) && Object.hasOwn(container, key) ? container[key] : undefined;
}
