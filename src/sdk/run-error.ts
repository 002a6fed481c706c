import type * as Api from "../programs/api.ts";

export class RunError extends Error implements Api.RunError {
  override readonly name = "RunError";
  readonly runId: string;
  readonly state: Api.RunError["state"];

  constructor(message: string, runId: string, state: Api.RunError["state"]) {
    super(message);
    this.runId = runId;
    this.state = state;
  }
}
