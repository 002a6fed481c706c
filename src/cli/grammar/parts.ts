import { Command, InvalidArgumentError } from "commander";
import { parseMoment } from "../../system/time.ts";
import { printError } from "../output.ts";
import { writeOut } from "../streams.ts";

type Handler = (...args: never[]) => unknown;

/** A mistake in its use is one line of ours, and is thrown, so that the exit code is ours too. */
export function rootCommand(name: string): Command {
  return new Command(name)
    .configureOutput({ writeOut, outputError: (text) => printError(text.replace(/^error: /, "")) })
    .exitOverride();
}

/** Calls the handler with the command's arguments, and then its options merged with the global ones. */
export function lazy(load: () => Promise<Handler>) {
  return async function (this: Command) {
    const handler = (await load()) as (...args: unknown[]) => unknown;
    await handler(...this.processedArgs, this.optsWithGlobals());
  };
}

export function wholeNumber(least: number, most = 1_000_000_000) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most.toLocaleString("en-US")}.`);
  };
}

export function moment(text: string): number {
  const time = parseMoment(text, Date.now());
  if (time === undefined)
    throw new InvalidArgumentError(
      "Use a date as in 2027-03-01 or 2027-03-01T08:00, today, yesterday, tomorrow, 7d for a week ago, or +7d.",
    );
  return time;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
