import type { IncomingMessage } from "node:http";
import { findSecret } from "../../../config/secrets.ts";
import type { WebhookEvent } from "../../../queue/webhooks.ts";
import { describe } from "../../../system/failure.ts";
import { plural } from "../../../system/text.ts";
import type { Needs } from "../../jobs/context.ts";
import { reportAdmitted } from "../../jobs/events.ts";
import { admitEvent, isRepeat, type NamedWebhook } from "./admit.ts";
import { BodyReader } from "./bodies.ts";
import { hasToken, isSigned, signatureOf } from "./credentials.ts";
import { eventOf } from "./event.ts";
import { Rate } from "./rate.ts";
import { MissedEvent, Refusal } from "./refusal.ts";
import type { Reply } from "./server.ts";

type Dependencies = Needs<"brain" | "config" | "store" | "clock" | "report">;

interface Supervisor {
  /** Whether it takes events now. */
  serves(name: string): boolean;
  onMissed(name: string, why: { cause: string; remedy?: string }): void;
}

const PATH = /^\/webhooks\/([^/?]+)\/?(?:\?|$)/;
const LATER = { "Retry-After": "60" };
const WRONG_SECRET = { cause: "its secret was wrong", remedy: "if the sender is yours, give it the right one" };

/** Turns requests into events in the queue. */
export class Receiver {
  readonly #runtime: Dependencies;
  readonly #supervisor: Supervisor;
  readonly #bodies = new BodyReader();
  readonly #rates = new Map<string, Rate>();

  constructor(runtime: Dependencies, supervisor: Supervisor) {
    this.#runtime = runtime;
    this.#supervisor = supervisor;
  }

  /** Never rejects. */
  async answer(request: IncomingMessage): Promise<Reply> {
    const [, name = ""] = PATH.exec(request.url ?? "") ?? [];
    try {
      const event = await this.#verifiedEvent(request, name);
      // GitHub sends it once, to try the address and the secret.
      if (event.type === "ping") return { status: 200, body: { status: "pong" } };
      return await this.#accept(this.#webhookNamed(name), event);
    } catch (error) {
      return this.#refuse(name, error);
    }
  }

  #webhookNamed(name: string): NamedWebhook {
    const webhook = this.#runtime.config().webhooks.get(name);
    if (!webhook) throw new Refusal(404, "there is no such webhook; post to /webhooks/NAME");
    if (!this.#supervisor.serves(name)) throw new Refusal(503, "this webhook is switched off", LATER);
    return { ...webhook, name };
  }

  async #verifiedEvent(request: IncomingMessage, name: string): Promise<WebhookEvent> {
    const { headers, method } = request;
    const webhook = this.#webhookNamed(name);
    if (method !== "POST") throw new Refusal(405, "a webhook takes only POST", { Allow: "POST" });
    const secret = findSecret(this.#runtime.brain, webhook.secret);
    if (!secret) throw new Refusal(503, "this webhook has no secret yet; its owner must set one", LATER);
    const [isBearer, signature] = [hasToken(headers, secret), signatureOf(headers)];
    if (!isBearer && !signature) throw headers.authorization ? this.#wrongSecret(name) : unauthorized();
    const body = await this.#bodies.read(request);
    if (!isBearer && !isSigned(body, signature, secret)) throw this.#wrongSecret(name);
    return eventOf(headers, body);
  }

  /** The owner is told, since a mistyped secret loses every event. A request with no secret at all is only noise. */
  #wrongSecret(name: string): Refusal {
    this.#supervisor.onMissed(name, WRONG_SECRET);
    return unauthorized();
  }

  async #accept(webhook: NamedWebhook, event: WebhookEvent): Promise<Reply> {
    const runtime = this.#runtime;
    const { store } = runtime;
    const isNew = !isRepeat(store, webhook, event);
    if (isNew) {
      this.#countAgainstRate(webhook);
      const jobs = store.commit((tx) => admitEvent(tx, runtime, webhook, event));
      reportAdmitted(runtime, jobs);
    }
    // For a repeat too: the first may not be on disk yet.
    await store.durable();
    if (store.isDetached) throw new Error("the queue was removed or replaced");
    return isNew ? { status: 202, body: { status: "accepted" } } : { status: 200, body: { status: "duplicate" } };
  }

  #countAgainstRate({ name, per_minute: perMinute }: NamedWebhook): void {
    const rate = this.#rates.get(name) ?? new Rate();
    this.#rates.set(name, rate);
    const wait = rate.take(perMinute, this.#runtime.clock.now());
    if (wait === 0) return;
    const cause = `it is past the limit of ${plural(perMinute, "event")} a minute`;
    throw new MissedEvent(429, { cause, remedy: `raise webhooks.${name}.per_minute` }, wait);
  }

  #refuse(name: string, error: unknown): Reply {
    if (error instanceof MissedEvent) this.#supervisor.onMissed(name, { cause: error.message, remedy: error.remedy });
    if (error instanceof Refusal)
      return { status: error.status, headers: error.headers, body: { error: error.message } };
    // The cause may name a path, which is none of the sender's business.
    this.#supervisor.onMissed(name, { cause: describe(error) });
    return { status: 503, headers: LATER, body: { error: "the event could not be saved; send it again" } };
  }
}

function unauthorized(): Refusal {
  const reason = "the secret is missing or wrong; send it as a bearer token, or sign the body in X-Hub-Signature-256";
  return new Refusal(401, reason, { "WWW-Authenticate": "Bearer" });
}
