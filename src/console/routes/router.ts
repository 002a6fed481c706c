import { type Context, Hono } from "hono";
import * as z from "zod";
import { UsageFailure } from "../../system/failure.ts";
import { checkShape, parseShape } from "../../system/shape.ts";

type Answer = (context: Context) => unknown;

/** Routes that answer in JSON. `app` takes any other kind. */
export class Router {
  readonly app = new Hono();

  get(path: string, answer: Answer): void {
    this.app.get(path, async (context) => context.json(await answer(context)));
  }

  post(path: string, answer: Answer): void {
    this.app.post(path, async (context) => context.json(await answer(context)));
  }
}

/** A number in a query. */
export const count = (fallback: number, most: number) => z.coerce.number().int().min(0).max(most).default(fallback);

export const limited = z.object({ limit: count(50, 1000) });

export const conversation = z.object({ channel: z.string(), conversation: z.string() });

export const idOf = (context: Context) => context.req.param("id") ?? "";

export function queryOf<T>(context: Context, schema: z.ZodType<T>): T {
  const query = checkShape(schema, context.req.query());
  if (query.fault !== undefined) throw new UsageFailure(`the query is ${query.fault}`);
  return query.value;
}

/** `what` names the body in an error. A missing body is an empty object. */
export async function bodyOf<T>(context: Context, schema: z.ZodType<T>, what = "request"): Promise<T> {
  const body = parseShape(schema, (await context.req.text()) || "{}");
  if (body.fault !== undefined) throw new UsageFailure(`the ${what} is ${body.fault}`);
  return body.value;
}

/** A body that a person has filled in. An error calls a field by its label, since they never see its key. */
export async function formOf<T>(context: Context, schema: z.ZodType<T>, labels: Record<string, string>): Promise<T> {
  const form = schema.safeParse(await bodyOf(context, z.unknown()), { error: () => "is not valid" });
  if (form.success) return form.data;
  const [issue] = form.error.issues;
  const label = issue?.path.map((key) => labels[String(key)]).find(Boolean);
  throw new UsageFailure(`${label ?? "the request"} ${issue?.message}`);
}
