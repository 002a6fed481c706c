import { currentJob } from "../system/current-job.ts";

/** The run that this process works for, if it is a hook's host or was started by a harness. */
export const enclosing = { runId: currentJob() };
