import type { Agent } from "../config/agent.ts";
import { logPath } from "../system/log.ts";
import type { Report } from "./driver.ts";
import { reportingDriverOf } from "./drivers.ts";
import type { HarnessExit } from "./harness.ts";
import { type Cause, causeOf, describeOutage, type HarnessError, quote } from "./outage.ts";

/** Why a turn gave no answer. Only one that `failed` can have acted. */
export interface TurnFault {
  kind: "unavailable" | "not-started" | "failed";
  /** Never quotes what the model wrote. */
  message: string;
  /** Why it is `unavailable`: `silence` when we ended it before it named an error, `shortage` when the machine ran short. */
  cause?: Cause | "silence" | "shortage";
  /** The harness's own words, which may be private. */
  words?: string;
  isFromStderr?: boolean;
}

/** The fault of a turn whose harness did not end well, or reported an error. */
export function faultOf(agent: Agent, exit: HarnessExit, report: Report): TurnFault | undefined {
  if (exit.isShortage) return { kind: "unavailable", cause: "shortage", message: `the harness ${exit.error}` };
  if (!exit.started) return { kind: "not-started", message: `the harness ${exit.error}` };
  const error = errorOf(exit, report);
  if (!error && !exit.error) return undefined;
  const words = error?.words || exit.stderr || undefined;
  return {
    ...(idleFault(agent, exit, report, error) ?? doubtfulFault(agent, exit, error)),
    words,
    isFromStderr: !error?.words,
  };
}

/** Without a verdict, the last complaint stands for one. An unknown one may only be about being cut off. */
function errorOf({ progress, stop, error }: HarnessExit, report: Report): HarnessError | undefined {
  if (progress?.lacksTools) return { words: "the required MCP server bf did not start" };
  const complaint = error && progress?.error && causeOf(progress.error) !== "unknown" ? progress.error : undefined;
  return stop ? complaint : (report.error ?? complaint);
}

/** Undefined unless the harness's own events show that no tool was called. */
function idleFault(agent: Agent, exit: HarnessExit, report: Report, error?: HarnessError): TurnFault | undefined {
  const seen = { ...exit.progress, ...report.progress };
  const driver = reportingDriverOf(agent);
  if (!driver || seen.hasCalledTool || exit.stop === "max_bytes") return undefined;
  if (!seen.hasBegun) return agent.harness && !exit.stop ? startFault(agent, exit, driver.signIn) : undefined;
  const cause = error ? causeOf(error) : exit.stop ? "silence" : "unknown";
  const isNamed = cause !== "silence" && cause !== "unknown" && cause !== "refused";
  // A model that spoke was there, so another try would only be paid for again.
  if (seen.hasSpoken && !isNamed) return undefined;
  const reason = error ? describeIdle(agent, error, driver.signIn) : `got nothing from its model, and ${exit.error}`;
  return { kind: "unavailable", cause, message: `the harness ${reason}` };
}

/** A CLI that gives up before its first event says why on stderr. */
function startFault(agent: Agent, { stderr: words }: HarnessExit, signIn: string): TurnFault | undefined {
  if (!words) return undefined;
  const cause = causeOf({ words });
  if (cause === "unknown" || cause === "refused") {
    return { kind: "not-started", message: `the harness could not start: ${quote(words)}; ${seeLog(agent)}` };
  }
  return { kind: "unavailable", cause, message: `the harness ${describeOutage({ words }, signIn)}` };
}

function describeIdle(agent: Agent, error: HarnessError, signIn: string): string | undefined {
  switch (causeOf(error)) {
    case "refused":
      return `was refused by its model: ${quote(error.words)}; ${seeLog(agent)}`;
    case "unknown":
      // Numbers change from try to try, and each new wording would be told to the owner again.
      return `got no answer from its model: ${quote(error.words).replace(/[\w.-]*\d[\w.-]*/g, "…")}; ${seeLog(agent)}`;
    default:
      return describeOutage(error, signIn);
  }
}

function doubtfulFault(agent: Agent, exit: HarnessExit, error?: HarnessError): TurnFault {
  if (!error || (exit.stop && !exit.progress?.lacksTools))
    return { kind: "failed", message: `the harness ${exit.error}` };
  const signIn = reportingDriverOf(agent)?.signIn ?? "sign in to it again";
  const reason = describeOutage(error, signIn) ?? "reported an error in place of an answer";
  return { kind: "failed", message: `the harness ${reason}; ${seeLog(agent)}` };
}

export function seeLog({ name }: Agent): string {
  return `see ${logPath(name)}`;
}
