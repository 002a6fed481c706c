import { describe } from "../../system/failure.ts";

/** One line of the report. Unless it is `ok`, its message gives the cause, then the remedy. */
export interface Check {
  /** A harness's name, `brain` or `machine`. */
  section: string;
  name: string;
  status: "ok" | "warning" | "failed" | "skipped";
  message: string;
}

export type Result = Pick<Check, "status" | "message">;

export type Named = [name: string, result: Result];

const resultWith =
  (status: Check["status"]) =>
  (message: string): Result => ({ status, message });

export const ok = resultWith("ok");
export const warning = resultWith("warning");
export const failed = resultWith("failed");
export const skipped = resultWith("skipped");

/** A check that throws has failed, and the others go on. */
export async function attempt(check: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await check();
  } catch (error) {
    return failed(describe(error));
  }
}
