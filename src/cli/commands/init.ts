import { join, resolve } from "node:path";
import { CONFIG_FILE } from "../../config/brain.ts";
import { NAME, NAME_RULE } from "../../config/fields.ts";
import { Failure, lineOf, UsageFailure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { HARNESSES, harnessNamed, installedHarnesses, STAND_IN, whyNoSandbox } from "../harness-list.ts";
import { createBrain, isBrainAlready, nameFrom } from "../init/create.ts";
import type { InitOptions } from "../init/options.ts";
import { starterTranscriber } from "../init/whisper.ts";
import { zoneNamed } from "../init/zones.ts";
import { isForPeople, paragraphs, print, printError } from "../output.ts";

type Flags = Omit<InitOptions, "harness"> & { harness?: string };

export async function init(path: string | undefined, flags: Flags) {
  const folder = resolve(path === undefined || path === "." ? flags.brain || "." : path);
  const options = checked(flags);
  if (!mayAsk(options) || isBrainAlready(folder)) return initWithoutQuestions(folder, options);
  const { guideThroughInit } = await import("../init/guide.ts");
  await guideThroughInit(folder, options, { isFolderChosen: Boolean(path ?? flags.brain) });
}

function checked({ harness, timezone, ...flags }: Flags): InitOptions {
  if (flags.name !== undefined && !NAME.test(flags.name)) throw new UsageFailure(`--name ${NAME_RULE}`);
  return {
    ...flags,
    harness: harness === undefined ? undefined : harnessNamed(harness),
    timezone: timezone === undefined ? undefined : zoneNamed(timezone),
  };
}

/** The questions appear on standard error, so that must be a terminal too. */
function mayAsk(options: InitOptions): boolean {
  return !options.yes && isForPeople(options) && process.stdin.isTTY && process.stderr.isTTY;
}

function initWithoutQuestions(folder: string, options: InitOptions): void {
  refuseLaterSteps(options);
  const { name = nameFrom(folder), harness = installedHarnesses()[0] ?? STAND_IN, sandbox, timezone } = options;
  const isNew = !isBrainAlready(folder);
  const noSandbox = sandbox === false ? undefined : whyNoSandbox(harness);
  if (isNew && noSandbox && sandbox) throw new Failure(noSandbox);

  const hasSandbox = sandbox !== false && !noSandbox;
  const { root, created } = createBrain(folder, { name, harness, hasSandbox, timezone });
  if (isNew && noSandbox) {
    printError(lineOf(noSandbox));
    printError("without the sandbox, each command and file waits for your yes; bf.yaml shows how to turn it on");
  }
  if (!isNew && (timezone !== undefined || sandbox !== undefined)) {
    printError("this brain keeps its time zone and sandbox; to change them, edit bf.yaml");
  }
  if (isNew && harness === STAND_IN) {
    printError(
      `found none of ${HARNESSES.join(", ")}, so cat is used for now; install one, then edit command in bf.yaml`,
    );
  }
  print(options, { path: root, harness: isNew ? harness : null, created }, () =>
    isNew ? nextSteps(root, harness) : whatWasAdded(root, created),
  );
}

/** These have commands of their own, which is where a script gets their results. */
function refuseLaterSteps({ channel, apiUrl, hello, service }: InitOptions): void {
  const steps = [
    [channel, "--channel", "bf channel add"],
    [apiUrl, "--api-url", "bf channel add"],
    [hello, "--hello", "bf chat --stdin"],
    [service, "--service", "bf service install"],
  ];
  const [, flag, command] = steps.find(([isGiven]) => isGiven) ?? [];
  if (flag) throw new UsageFailure(`${flag} answers a question, and none is asked here; run ${command} afterwards`);
}

function whatWasAdded(root: string, created: string[]): string {
  const settings = readIfPresent(join(root, CONFIG_FILE)) ?? "";
  const hasTranscriber = /^\s*transcribe:/m.test(settings);
  // As after a first bf init that was stopped halfway.
  const lacksChannel = !/^channels:/m.test(settings);
  return paragraphs(
    `${root} is already a brain. Its files were left as they are.`,
    created.length > 0 && `Added what it lacked: ${created.join(", ")}`,
    lacksChannel && "No phone is connected. In that folder, run bf channel add telegram, then bf service install.",
    !hasTranscriber && starterTranscriber().advice,
  );
}

function nextSteps(root: string, harness: string): string {
  return paragraphs(
    `Created a brain in ${root}, with ${harness} as its harness. From that folder:`,
    ["  bf chat", "  echo 'Hello' | bf run assistant --stdin", "  bf read memories/assistant", "  bf watch"].join("\n"),
    harness !== STAND_IN && `To see that ${harness} keeps to its limits on this machine, at no cost: bf doctor.`,
    "To have it on your phone: bf channel add telegram, then bf service install.",
  );
}
