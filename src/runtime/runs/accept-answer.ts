import { textWithNames } from "../../channels/files.ts";
import { paragraphs } from "../../channels/text.ts";
import { stagesChanges } from "../../config/agent.ts";
import { loadBody, type SavedAnswer } from "../../queue/bodies.ts";
import { addDelivery } from "../../queue/deliveries.ts";
import { followersOf } from "../../queue/followers.ts";
import { rememberAnswer } from "../../queue/history.ts";
import { type Job, LOCAL } from "../../queue/jobs.ts";
import type { Content } from "../../queue/message.ts";
import { addPendingWrite } from "../../queue/pending-writes.ts";
import type { Snapshot } from "../../queue/snapshots.ts";
import type { Tx } from "../../queue/store.ts";
import { runRecord } from "../../records/run-records.ts";
import { formatTime } from "../../system/time.ts";
import type { Answer, Subject } from "../abilities/ability.ts";
import { ABILITIES } from "../abilities/all.ts";
import { commitChanges } from "../abilities/changes/commit.ts";
import type { ChangeContext } from "../abilities/changes/kind.ts";
import { withFiles } from "../abilities/files/answer.ts";
import type { PendingWrite } from "../jobs/pending-writes.ts";
import { answerChannel, destinationOf } from "../jobs/snapshot.ts";
import { hasSpaces } from "../jobs/spaces.ts";
import { spaceOfJob } from "../jobs/view.ts";

/** Saves all that follows from an answer: its effects, its delivery, its place in the history and its record. */
export function acceptAnswer(
  tx: Tx,
  runtime: ChangeContext,
  job: Job,
  snapshot: Snapshot,
  answer: Answer,
): SavedAnswer {
  const { agent } = snapshot;
  const effects = ABILITIES.map((ability) => ability.commit?.(tx, { agent, job }, answer) ?? {});
  const byReply = effects.flatMap(({ made = [] }) => made);
  const lines = stagesChanges(agent) ? commitChanges(tx, { runtime, agent, job }, answer.changes ?? [], byReply) : [];
  // A program reads the answer to its schema as JSON, so there the receipts stand in the record alone.
  const receipts = job.request.schema ? [] : lines;
  const corrections = effects.flatMap((one) => one.corrections ?? []);
  const headings = effects.flatMap((one) => one.heading ?? []);
  const words = paragraphs([...headings, answer.text, receipts.join("\n"), ...corrections]);
  const { content, text, paths, copies } = withFiles({ runtime, agent, job }, words, answer.changes);
  const whole = withFollowers(tx, job);
  if (text) queueDelivery(tx, whole, snapshot, content, copies);

  const details = effects.flatMap((one) => one.details ?? []);
  if (lines.length > 0) details.push({ changes: lines });
  const space = hasSpaces(tx, runtime.config()) ? spaceOfJob(runtime, job) : undefined;
  const isWorthRecording = Boolean(text || answer.output) || details.length > 0 || job.kind === "manual";
  const record = isWorthRecording
    ? recordOf(tx, { agent, job: whole }, { ...answer, text }, Object.assign({}, ...details, { space }))
    : undefined;
  if (record) addPendingWrite(tx, { source: agent.name, record, keep: agent.keep } satisfies PendingWrite);
  for (const { write } of effects) if (write) addPendingWrite(tx, write);
  return { text, files: paths, record: record ? `${agent.name}:${record.id}` : null };
}

/** The job as if its followers' messages were part of its own, and stood where the last of them does. */
function withFollowers(tx: Tx, job: Job): Job {
  const requests = [job.request, ...followersOf(tx, job).map((follower) => follower.job.request)];
  const { message: last, position } = requests.at(-1) ?? {};
  if (requests.length === 1 || !last) return job;
  const text = requests.map(({ message }) => message?.text).join("\n\n");
  const files = requests.flatMap(({ message }) => message?.attachments ?? []);
  const message = { ...last, text, attachments: files.length > 0 ? files : undefined };
  return { ...job, request: { ...job.request, message, position } };
}

function queueDelivery(tx: Tx, job: Job, { agent, route }: Snapshot, content: Content, copies?: string[]): void {
  const channel = answerChannel(agent, job.request);
  const { message, position, reportTo } = job.request;
  const conversation = (message ?? reportTo)?.conversation ?? "";
  if (channel)
    addDelivery(tx, { channel, route, job, message: { ...content, conversation, reply_to: message?.id ?? "" } });
  // A post that is sent joins the history later, when its receipt says where it landed.
  const where = destinationOf(agent, job.request);
  if (where && (message || where.channel === LOCAL)) {
    const entry = {
      role: "assistant",
      sender: agent.name,
      time: formatTime(tx.now),
      text: textWithNames(content),
      copies,
    } as const;
    rememberAnswer(tx, where, entry, { position, job: job.id });
  }
}

function recordOf(tx: Tx, { agent, job }: Subject, { text, output }: Answer, ofAbilities: object) {
  const { channel, message, input, schedule, webhook } = job.request;
  const details = {
    input: message?.text ?? input,
    attachments: message?.attachments,
    output,
    schedule,
    webhook: webhook?.name,
    channel,
    sender: message?.sender,
    conversation: message?.conversation,
    events: schedule === undefined && !webhook ? undefined : loadBody(tx, job, "events"),
    ...ofAbilities,
  };
  // Without this ability, programs may rely on a title that is the answer's first line.
  const asked =
    agent.abilities?.includes("memory") && schedule === undefined
      ? (job.request.task?.title ?? details.input)
      : undefined;
  return runRecord({ job: job.id, trigger: job.kind, window: job.request, text, observed: tx.now, asked, details });
}
