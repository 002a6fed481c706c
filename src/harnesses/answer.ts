import type { UncheckedReply } from "./harness.ts";
import { unfenced } from "./output.ts";
import { type Reply, type ReplyOptions, replyJsonSchema, replySchemaOf } from "./reply.ts";

export interface Answer extends Partial<Omit<Reply, "say">> {
  /** Empty when the agent stays silent. Under a caller's schema it is JSON, not yet checked. */
  text: string;
  /** What else the harness's JSON held. */
  output?: object;
}

/** The `schema` for a turn's spec, and the `checkReply` for its client. A caller's schema replaces the usual reply. */
export function replyFormat(agent: ReplyOptions, schema?: object) {
  if (schema) return { schema, checkReply: asJsonText };
  return { schema: replyJsonSchema(agent), checkReply: (found: UncheckedReply) => asAnswer(agent, found) };
}

function asAnswer(agent: ReplyOptions, { text, reply, output }: UncheckedReply): Answer | undefined {
  if (text !== undefined) return { text };
  const checked = replySchemaOf(agent).safeParse(reply);
  if (!checked.success) return undefined;
  const { say, ...asked } = checked.data;
  return { text: say?.trim() ? say : "", ...asked, output };
}

function asJsonText({ text, reply, output }: UncheckedReply): Answer {
  return text === undefined ? { text: JSON.stringify(reply) ?? "", output } : { text: unfenced(text) };
}
