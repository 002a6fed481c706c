import { CommanderError } from "commander";
import { describe, errorCode, UsageFailure } from "../system/failure.ts";
import { complain } from "./output.ts";
import { defineProgram } from "./program.ts";

// A reader that has seen enough, such as `head`, must not end work in progress.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (errorCode(error) !== "EPIPE") process.exitCode ||= 1;
  });
}

defineProgram().parseAsync().catch(reportFailure);

function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    complain(describe(error));
    process.exitCode ||= error instanceof UsageFailure ? 2 : 1;
  }
}
