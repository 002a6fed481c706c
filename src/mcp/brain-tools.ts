import * as z from "zod";
import { brief, VIEWS } from "../preferences/brief.ts";
import { readableVault, settleVault } from "../preferences/changes.ts";
import { doctor, repair } from "../preferences/doctor.ts";
import { RESULTS } from "../preferences/evidence.ts";
import { parseVaultTime } from "../preferences/notes/fields.ts";
import { SIGNS } from "../preferences/notes/signal.ts";
import { query } from "../preferences/queries.ts";
import { addEvidence } from "../preferences/rules.ts";
import { requireVault, type Vault } from "../preferences/vault.ts";
import { asOwner, defaultAgent, giveFeedback, requireOwner } from "../runtime/abilities/learning/brain-writes.ts";
import { UsageFailure } from "../system/failure.ts";
import { parseMoment } from "../system/time.ts";
import { defineTool, type Tool } from "./tool.ts";

const text = z.string().optional();
const flag = z.boolean().optional();
const count = z.int().min(1).max(1_000_000).optional();
// Accepted for callers written against Open Second Brain. A result is always JSON, with any Markdown inside it.
const format = z.enum(["markdown", "json"]).optional();
const time = z
  .string()
  .transform((given) => parseVaultTime(given) ?? parseMoment(given, Date.now()))
  .pipe(z.number("is not an ISO 8601 time"))
  .optional();

export function brainTools(vault: Vault): Tool[] {
  return [feedbackTool, evidenceTool, dreamTool, briefTool, queryTool, doctorTool].map((toolFor) => toolFor(vault));
}

function either<T>(name: string, value: T | undefined, otherSpelling: T | undefined): T {
  const given = value ?? otherSpelling;
  if (given === undefined) throw new UsageFailure(`the arguments are invalid: ${name} is missing`);
  if (given !== (otherSpelling ?? given)) throw new UsageFailure(`the arguments give ${name} twice, differently`);
  return given;
}

function feedbackTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_feedback",
    description:
      "Record that the user just liked or corrected a lasting choice of style, structure or tone. Three agreeing signals on one topic become a rule, so reuse a topic from brain_brief when one fits. Skip small talk and one-off requests.",
    input: z.object({
      topic: z.string().describe("A stable slug, such as no-emoji."),
      signal: z
        .enum(SIGNS)
        .optional()
        .describe("Required: positive if the user liked it, negative if they pushed back."),
      sign: z.enum(SIGNS).optional().describe("Another name for signal."),
      principle: z.string().describe("The rule that should follow, as one imperative sentence."),
      raw: text.describe("The user's exact words."),
      scope: text,
      source: z.array(z.string()).optional(),
      agent: text,
      force_confirmed: flag.describe("Only when the user asks for a rule at once."),
      event_time: time,
      idempotency_key: text,
    }),
    run: ({ signal, sign, agent = defaultAgent("agent"), force_confirmed, event_time, idempotency_key, ...rest }) => {
      const renamed = { isConfirmed: force_confirmed, time: event_time, key: idempotency_key };
      return giveFeedback(vault, { ...rest, ...renamed, agent, sign: either("signal", signal, sign) });
    },
  });
}

function evidenceTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_apply_evidence",
    description:
      "Report that a lasting piece of your work followed a rule, broke it, or showed it to be outdated. This is what confirms a rule and keeps it alive.",
    input: z.object({
      pref_id: text.describe("Required: the rule's id, such as pref-no-emoji."),
      preference: text.describe("Another name for pref_id."),
      artifact: z.string().describe("A link to the work, such as [[notes/plan]]."),
      result: z.enum(RESULTS),
      outcome: z.enum(["success", "failure", "unknown"]).optional(),
      note: text,
      agent: text,
    }),
    run: ({ pref_id, preference, agent = defaultAgent("agent"), ...report }) =>
      asOwner(vault, () =>
        addEvidence(vault, either("pref_id", pref_id, preference), report, { agent, now: Date.now() }),
      ),
  });
}

function dreamTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_dream",
    description:
      "Turn signals into rules, and confirm or retire rules by their evidence. It takes a snapshot first, and changes nothing without new input.",
    input: z.object({ dry_run: flag, now: time, agent: text }),
    async run({ dry_run: dryRun, now = Date.now(), agent }) {
      if (!dryRun) await requireOwner();
      return (await import("../preferences/dream/dream.ts")).dream(requireVault(vault), { dryRun, now, agent });
    },
  });
}

function briefTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_brief",
    description:
      "The user's rules, the topics that are not rules yet, and recent changes. Call it at the start of a session, and follow the rules.",
    input: z.object({
      view: z.enum(Object.keys(VIEWS) as (keyof typeof VIEWS)[]).default("morning"),
      date: time,
      since: time,
      until: time,
      top_k: count,
      lookback_days: count,
      max_total_chars: count,
      format,
    }),
    run: (request) => brief(readableVault(vault), request, Date.now()),
  });
}

function queryTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_query",
    description:
      "Look up one rule with the words and evidence behind it, or all about one topic, or the log since a time. Give exactly one of the three.",
    input: z.object({ preference: text, pref_id: text, topic: text, since: time, format }),
    run: ({ pref_id, preference = pref_id, ...rest }) => query(readableVault(vault), { ...rest, preference }),
  });
}

function doctorTool(vault: Vault): Tool {
  return defineTool({
    name: "brain_doctor",
    description:
      "Name the damaged notes, broken links and near-duplicate topics in Brain/. With repair it lists safe fixes, and with apply too it makes them.",
    input: z.object({ strict: flag, repair: flag, apply: flag, format }),
    async run({ strict, repair: wantsRepair, apply = false }) {
      if (wantsRepair && apply) await requireOwner();
      settleVault(vault);
      const repairs = wantsRepair ? repair(vault, apply) : [];
      return { ...doctor(vault, Date.now(), strict), repairs };
    },
  });
}
