import { CommanderError } from "commander";
import { describe, UsageFailure } from "../system/failure.ts";
import { printError } from "./output.ts";
import { defineCommandLine } from "./program.ts";
import { openStreams } from "./streams.ts";

// A harness waits for these two many times an answer, and they print only once.
if (!["read", "search"].includes(process.argv[2] ?? "")) openStreams();

defineCommandLine().parseAsync().catch(reportFailure);

function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    printError(describe(error));
    process.exitCode ||= error instanceof UsageFailure ? 2 : 1;
  }
}
