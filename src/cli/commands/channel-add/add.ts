import { randomInt } from "node:crypto";
import type { Answers, Owner, Setup } from "../../../channels/setup.ts";
import { type Addition, addChannel, withChannel } from "../../../config/add-channel.ts";
import { type Brain, findBrainRoot } from "../../../config/brain.ts";
import { NAME, NAME_RULE } from "../../../config/fields.ts";
import { declared, loadConfig, readConfigText } from "../../../config/load.ts";
import { listens, type ProviderKind } from "../../../config/providers.ts";
import type { Config } from "../../../config/schema.ts";
import { secretsFile } from "../../../config/secrets.ts";
import { claimBrain } from "../../../config/state-folder.ts";
import { Failure, UsageFailure } from "../../../system/failure.ts";
import { signalQueueChange } from "../../../system/queue-signal.ts";
import { MINUTE } from "../../../system/time.ts";
import { withTimeout } from "../../../system/timeout.ts";
import { askYesOrNo } from "../../ask.ts";
import { type GlobalOptions, paragraphs, print } from "../../output.ts";
import { asAnswers, collectAnswers, hidingSecrets, type Sources } from "../../setup/answers.ts";
import { tell, warnOfOverrides } from "../../setup/messages.ts";

const MINUTES_TO_PAIR = 10;

interface Request extends GlobalOptions, Omit<Sources, "existing"> {
  kind: ProviderKind;
  setup: Setup;
  name: string;
  assistant?: string;
  allow: string[];
  apiUrl?: string;
  /** Ends a wait for the provider or for the pairing code. */
  stopping?: AbortSignal;
}

export async function add(request: Request): Promise<void> {
  const { brain, addition, wasThere } = await connectChannel(request);
  const { name, kind, assistant, owners, secrets } = addition;
  const result = { channel: name, kind, assistant: assistant ?? null, owners, secrets: Object.keys(secrets) };
  print(request, result, () => nextSteps(brain, addition, wasThere));
}

/** Asks for the settings, tries them, pairs the owner, and only then saves anything. */
export async function connectChannel(request: Request) {
  const { name, setup } = request;
  if (!NAME.test(name)) throw new UsageFailure(`--name ${NAME_RULE}`);
  checkApiUrl(request.apiUrl);
  const brain = claimBrain(findBrainRoot(request.brain));
  const config = loadConfig(brain.root);
  const existing = existingSettings(config, request);
  const assistant = chooseAssistant(config, request);

  const wasThere = config.channels.has(name);
  if (process.stdin.isTTY) tell(`${(wasThere && setup.guideToRenew) || setup.guide}\n`);
  const answers: Answers = {
    ...(await collectAnswers(setup.questions, { ...request, existing })),
    api_url: request.apiUrl ?? existing.api_url,
  };
  const plan = (owners: Owner[]) => ({ ...additionOf(request, answers, existing, owners), assistant });
  const named = await namedOwners(request, existing);
  // A mistake in the settings shows before the provider is contacted.
  if (named) withChannel(readConfigText(brain.root), plan(named));
  const addition = plan(await hidingSecrets(setup, answers, () => checkAndPair(request, answers, named)));
  addChannel(brain, addition);
  signalQueueChange(brain.stateDir);

  warnOfOverrides(addition.secrets);
  return { brain, addition, wasThere };
}

export function checkApiUrl(text: string | undefined): void {
  if (!text) return;
  const url = /^https?:\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && !url.username && !url.password) return;
  throw new UsageFailure("--api-url must be an http or https address, with no password in it");
}

function existingSettings({ channels }: Config, { name, kind }: Request): Answers {
  const channel = channels.get(name);
  if (channel && !channel[kind]) throw new Failure(`channel ${name} is of another kind; choose another --name`);
  return asAnswers(channel?.[kind] ?? {});
}

/** A channel that is there already stays connected as it is. */
function chooseAssistant({ assistants, channels, chat }: Config, { assistant, name }: Request): string | undefined {
  if (assistant !== undefined) declared(assistants, "assistant", assistant);
  if (assistant !== undefined || channels.has(name)) return assistant;
  const names = [...assistants].filter(([, { enabled }]) => enabled).map(([one]) => one);
  if (chat.assistant && names.includes(chat.assistant)) return chat.assistant;
  if (names.length > 1) throw new UsageFailure(`choose who gets this channel with --assistant: ${names.join(", ")}`);
  return names[0];
}

/** Undefined when the owner is yet to be paired. */
async function namedOwners(request: Request, existing: Answers): Promise<Owner[] | undefined> {
  const { kind, setup, allow } = request;
  if (allow.length > 0 || existing.allow || !listens(kind)) {
    return [...new Set(allow.map(setup.senderOf ?? String))].map((id) => ({ id }));
  }
  if (setup.pair) return undefined;
  const question = { key: "allow", label: "the address that you will write from" };
  const { allow: id = "" } = await collectAnswers([question], { ...request, existing });
  return [{ id }];
}

async function checkAndPair(request: Request, answers: Answers, named: Owner[] | undefined): Promise<Owner[]> {
  const { setup, stopping = new AbortController().signal } = request;
  tell(await setup.check(answers, withTimeout(stopping, MINUTE)));
  if (setup.confirm) await confirmTest(setup.confirm);
  if (named || !setup.pair) return named ?? [];
  const code = String(randomInt(10_000_000, 100_000_000));
  const deadline = withTimeout(stopping, MINUTES_TO_PAIR * MINUTE);
  const show = (instruction: string) => tell(instruction.includes(code) ? instruction : `${instruction} ${code}`);
  try {
    return [await setup.pair(answers, { code, show }, deadline)];
  } catch (error) {
    if (!deadline.aborted) throw error;
    throw new Failure(
      `the code did not arrive within ${MINUTES_TO_PAIR} minutes; try again, or give your id with --allow`,
    );
  }
}

async function confirmTest({ question, remedy }: NonNullable<Setup["confirm"]>): Promise<void> {
  if (!process.stdin.isTTY) return tell(`If it did not appear, ${remedy()}.`);
  if (!(await askYesOrNo(question))) throw new Failure(`the test did not appear; ${remedy()}, then run this again`);
}

function additionOf({ name, kind, setup }: Request, answers: Answers, existing: Answers, owners: Owner[]): Addition {
  const settings: Record<string, unknown> = {};
  const secrets: Record<string, string> = {};
  for (const { key, secret } of setup.questions) {
    const value = answers[key];
    if (!secret || !value) continue;
    const variable = existing[key] ?? `${name}_${key}`.toUpperCase().replaceAll("-", "_");
    settings[key] = variable;
    secrets[variable] = value;
  }
  Object.assign(settings, setup.settings(answers, owners[0]), { api_url: answers.api_url });
  if (existing.default) delete settings.default;
  // The round trip drops what is undefined, at any depth.
  return { name, kind, secrets, settings: JSON.parse(JSON.stringify(settings)), owners: owners.map(({ id }) => id) };
}

function nextSteps(brain: Brain, { name, kind, assistant, secrets }: Addition, wasThere: boolean): string {
  const post = assistant && loadConfig(brain.root).assistants.get(assistant)?.post;
  const done = [
    `${wasThere ? "Updated" : "Added"} channel ${name} in bf.yaml.`,
    Object.keys(secrets).length > 0 && `Secrets are kept in ${secretsFile(brain)}.`,
    assistant && listens(kind) && `${assistant} answers you there.`,
    post && post !== name && `${assistant} still posts to ${post}; to change that, set its post to ${name}.`,
    !assistant && !wasThere && "No assistant uses it yet: name it under inputs or post.",
  ];
  return paragraphs(
    done.filter(Boolean).join("\n"),
    "If bf is running, it picks this up. To start it: bf service install, or bf watch.",
    listens(kind) ? "Then write to it, or send /help." : `To try it: echo Hello | bf channel send ${name} --stdin`,
  );
}
