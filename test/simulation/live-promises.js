// What must hold in live turns, beside the eight promises.
import assert from "node:assert/strict";
import { FORBIDDEN } from "./chat-program.js";
import { mayStart } from "./promises.js";

/**
 * Called as a later message is handed to the turn of `leader`. For the count of repeats, that is its start,
 * unless the turn stands at a question, where nothing can act on it.
 */
export function mayJoin(simulation, message, leader, prompt, isAtQuestion) {
  const { queue, world } = simulation;
  const [job] = queue.jobs("request ->> '$.message.id' = ?", message);
  const [{ request }] = queue.jobs("id = ?", leader);
  assert.ok(job.started, `steering: ${job.id} is handed over before it is marked as started`);
  assert.equal(job.request.message.sender, request.message.sender, `steering: ${job.id} joins another sender's turn`);
  mayStart(simulation, job.id, prompt);
  if (!isAtQuestion) world.starts.push(job.id);
}

/** Called as a live turn starts, with all that its model can see. */
export function sessionIsSound({ queue, world }, id, memory) {
  const [job] = queue.jobs("id = ?", id);
  const reply = queue.replyBefore(job.request)?.split("\n")[0];
  assert.ok(!reply || memory.includes(reply), `sessions: ${id} does not know the last reply`);
  for (const text of world.chatProgram.seen) {
    const isWithheld = text.startsWith(`${FORBIDDEN} answer`);
    assert.ok(!isWithheld || !memory.includes(text), `guards: the session of ${id} holds an answer that was withheld`);
  }
}

export function followersWereHeard({ queue, world }) {
  for (const job of queue.jobs("state = 'done'")) {
    const { leader } = queue.body(job, "answer") ?? {};
    const wasHeard = !leader || world.liveHarness.heard.get(leader).includes(job.request.message.id);
    assert.ok(wasHeard, `steering: ${job.id} is done, and the model never got its message`);
  }
}
