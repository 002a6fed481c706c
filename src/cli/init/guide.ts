import fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { shellQuote } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { abbreviateHome } from "../../system/paths.ts";
import { askYesOrNo, Stopped } from "../ask.ts";
import { checkApiUrl } from "../commands/channel-add/add.ts";
import { type HarnessChoice, isInstalled, PRODUCTS, STAND_IN } from "../harness-list.ts";
import { fail } from "../output.ts";
import { tell } from "../setup/messages.ts";
import { stopOnSignals } from "../signals.ts";
import { createBrain, isBrainAlready, nameFrom } from "./create.ts";
import { chooseHarness } from "./harness-step.ts";
import { sayHello } from "./hello-step.ts";
import type { InitOptions } from "./options.ts";
import { connectPhone } from "./phone-step.ts";
import { chooseSandbox } from "./sandbox-step.ts";
import { heading, indented } from "./screen.ts";
import { offerService } from "./service-step.ts";
import { chooseZone } from "./zone-step.ts";

// `bf init` on a terminal. Nothing is written until the first three steps are answered, and then a whole brain is.
// Each later step adds to that brain, and has a command of its own for a person who leaves early.

interface Progress {
  root?: string;
  /** The app that was connected. */
  app?: string;
  /** What would keep it running, while nothing does. */
  startCommand?: string;
}

export async function guideThroughInit(folder: string, options: InitOptions, { isFolderChosen = true } = {}) {
  checkApiUrl(options.apiUrl);
  requireCreatable(folder);
  const stopping = stopOnSignals();
  const progress: Progress = { startCommand: "bf service install" };
  try {
    const { root, harness } = await askAndCreate(isFolderChosen ? folder : await outsideHome(folder), options);
    progress.root = root;
    progress.app = await connectPhone(root, options, stopping);
    const lack = await tryHarness(root, harness, options);
    if (stopping.aborted) throw new Stopped();
    progress.startCommand = await offerService(root, options.service);
    heading(lack ? "Nearly done" : "Done");
    if (lack) tell(lack);
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    fail();
    heading("Stopped");
  }
  tell(progress.root ? howToGoOn(progress.root, progress) : "Nothing was created. To start over, run bf init again.");
}

/** So that nobody answers questions in vain. */
function requireCreatable(folder: string): void {
  let nearest = folder;
  while (!fs.existsSync(nearest)) nearest = dirname(nearest);
  if (!fs.statSync(nearest).isDirectory()) throw new Failure(`${nearest} is a file; name a folder for the brain`);
  fs.accessSync(nearest, fs.constants.W_OK);
}

/** A bare `bf init` in a new terminal would make all of a person's files the assistant's notes. */
async function outsideHome(folder: string): Promise<string> {
  const usual = join(folder, "brain");
  const isHome = fs.existsSync(homedir()) && folder === fs.realpathSync(homedir());
  if (!isHome) return folder;
  if (fs.existsSync(usual) && isBrainAlready(usual)) {
    throw new Failure("you have a brain in ~/brain already; go there, or name another folder, as in bf init ~/work");
  }
  return (await askYesOrNo("This is your home folder. Put the assistant in ~/brain instead?", true)) ? usual : folder;
}

async function askAndCreate(folder: string, options: InitOptions): Promise<{ root: string; harness: HarnessChoice }> {
  tell(`This sets up your assistant in ${abbreviateHome(folder)}, the folder that is its brain.`);
  tell("Enter takes the suggested answer, and Ctrl-C stops at any point.");
  const harness = await chooseHarness(options.harness);
  const hasSandbox = harness !== STAND_IN && (await chooseSandbox(harness, options.sandbox));
  const timezone = await chooseZone(options.timezone);
  const { root } = createBrain(folder, { name: options.name ?? nameFrom(folder), harness, hasSandbox, timezone });
  return { root, harness };
}

/** Says what is left to do before the assistant can answer, if anything is. */
async function tryHarness(root: string, harness: HarnessChoice, { hello }: InitOptions): Promise<string | undefined> {
  if (harness === STAND_IN) return undefined;
  const { title } = PRODUCTS[harness];
  if (!isInstalled(harness)) return `Your assistant can answer once ${title} is installed and logged in.`;
  const outcome = await sayHello(root, harness, hello);
  return outcome === "failed" ? `${title} has not answered yet. Once that is put right, try bf chat.` : undefined;
}

function howToGoOn(root: string, { app, startCommand }: Progress): string {
  const commands = [
    ["bf chat", "talk to it here"],
    ...(app ? [] : [["bf channel add telegram", "connect your phone"]]),
    ...(startCommand
      ? [[startCommand, app ? `keep it running, so that it answers on ${app}` : "keep it running"]]
      : []),
    ["bf status", "see whether anything needs you"],
  ];
  const move = root === process.cwd() ? "" : `  cd ${forShell(root)}\n`;
  const invitation = app && !startCommand ? `Write to your assistant on ${app}. ` : "";
  return `${invitation}Its settings are in ${abbreviateHome(join(root, "bf.yaml"))}.\n\n${move}${indented(commands)}`;
}

function forShell(path: string): string {
  return /^[\w/.-]+$/.test(path) ? abbreviateHome(path) : shellQuote(path);
}
