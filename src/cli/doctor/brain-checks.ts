import fs from "node:fs";
import { builtIn } from "../../channels/built-in.ts";
import { type Agent, mayAsk } from "../../config/agent.ts";
import type { Brain } from "../../config/brain.ts";
import { kindOf, listens } from "../../config/providers.ts";
import type { ChannelSettings, Config } from "../../config/schema.ts";
import { secretUses } from "../../config/secret-uses.ts";
import { missingSecrets, requireSecret, secretsFile } from "../../config/secrets.ts";
import { serviceSecretsFile } from "../../config/service-secrets.ts";
import { openBrain } from "../../config/state-folder.ts";
import { driverOf } from "../../harnesses/drivers.ts";
import { lazyPools } from "../../runtime/jobs/pools.ts";
import { describePool, inspectPools } from "../../runtime/reports/pools.ts";
import { problemLine } from "../../runtime/reports/problem.ts";
import { type Survey, survey, type Validation } from "../../runtime/reports/validate.ts";
import { NO_OWNER_TO_ASK, reachableOwners } from "../../runtime/reports/validate-asking.ts";
import { shellQuote } from "../../system/environment.ts";
import { systemProcesses } from "../../system/processes.ts";
import { SECOND } from "../../system/time.ts";
import { withTimeout } from "../../system/timeout.ts";
import { asAnswers, hidingSecrets } from "../setup/answers.ts";
import { attempt, failed, type Named, ok, type Result, skipped, warning } from "./check.ts";
import { checkPdfReader, checkTranscribers } from "./media-checks.ts";
import { checkSensors } from "./sensor-checks.ts";
import { checkService } from "./service-check.ts";

const CHANNEL_TIMEOUT = 30 * SECOND;

/** Checks all but the harnesses, and gives the agents that run on this machine. */
export async function checkBrain(
  root: string,
  signal: AbortSignal,
): Promise<{ checks: Named[] } & Pick<Survey, "agents">> {
  const brain = openBrain(root);
  // First, since whatever reads secrets.env mends its mode.
  const exposed = exposedFiles(brain);
  const { validation, config, agents: all } = await survey(root);
  const agents = all.filter(({ runs_on }) => !runs_on);
  const checks: Named[] = settingsResults(validation).map((result) => ["settings", result]);
  if (!config) return { checks: [...checks, ["the rest", skipped("it needs a valid bf.yaml")]], agents };

  const channels = [...config.channels].map(
    async ([name, settings]): Promise<Named> => [
      `channel ${name}`,
      await attempt(() => checkChannel(brain, name, settings, signal)),
    ],
  );
  const commands = agents
    .filter(({ harness }) => !harness)
    .map(async (agent): Promise<Named> => [`agent ${agent.name}`, await attempt(() => checkCommand(agent))]);
  checks.push(
    ...secretResults(brain, config, exposed).map((result): Named => ["secrets", result]),
    ...(await Promise.all(channels)),
    ...(await checkSensors(brain, config, signal)),
    ...(await Promise.all(commands)),
    ...(await checkTranscribers(brain, config, all, signal)).map((result): Named => ["voice notes", result]),
    ["PDFs", checkPdfReader()],
    ["questions", checkQuestions(config, all)],
    ...(await checkPools(brain, config, all)).map((result): Named => ["workers", result]),
    ["service", await attempt(() => checkService(brain, config, agents))],
  );
  return { checks, agents };
}

function settingsResults({ problems, warnings }: Validation): Result[] {
  const errors = problems.map((problem) => failed(problemLine(problem)));
  return [...(errors.length > 0 ? errors : [ok("bf.yaml and its files are valid")]), ...warnings.map(warning)];
}

function exposedFiles(brain: Brain): string[] {
  const isExposed = (path: string) => ((fs.statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077) !== 0;
  return [brain.stateDir, secretsFile(brain), serviceSecretsFile(brain)].filter(isExposed);
}

function secretResults(brain: Brain, config: Config, exposed: string[]): Result[] {
  const faults = [
    ...[...missingSecrets(() => brain, config)].map(({ message }) => failed(message)),
    ...exposed.map((path) => failed(`other users had access to ${path}; run chmod go-rwx ${shellQuote(path)}`)),
  ];
  const hasSecrets = [...secretUses(config)].length > 0;
  return faults.length > 0
    ? faults
    : [ok(`${hasSecrets ? "those that bf.yaml names are set, and " : ""}only you can open the state folder`)];
}

function checkCommand(agent: Agent): Result {
  if (agent.sandbox) driverOf(agent).requireSandbox();
  return skipped("its command is not tried, since that could call a model");
}

async function checkPools(brain: Brain, config: Config, agents: Agent[]): Promise<Result[]> {
  if (!config.engine) return [];
  const machine = { brain, processes: systemProcesses(brain), config: () => config };
  const { pools, error } = await inspectPools({ pools: lazyPools(machine) }, agents);
  if (error) return [failed(error)];
  return [ok("the engine answers"), ...pools.map((pool) => (pool.error ? warning : ok)(describePool(pool)))];
}

function checkQuestions(config: Config, agents: Agent[]): Result {
  const owners = reachableOwners(config);
  if (owners.length > 0) return ok(`${owners.join(", ")} can answer them`);
  return agents.some(mayAsk) ? warning(NO_OWNER_TO_ASK) : skipped("no assistant is set up to ask you any");
}

/** The check of `bf channel add`. For a channel that listens, it only logs in: it neither sends nor polls. */
async function checkChannel(brain: Brain, name: string, channel: ChannelSettings, signal: AbortSignal) {
  const kind = kindOf(channel);
  if (!kind || !listens(kind)) {
    const byHand = kind || channel.send ? `; to try it, run echo Hello | bf channel send ${name} --stdin` : "";
    return skipped(`it cannot be checked without using it${byHand}`);
  }
  const { setup } = await (await builtIn[kind]()).provider.loadSetup();
  const answers = { ...asAnswers(channel[kind] ?? {}) };
  for (const { key, secret } of setup.questions) {
    const variable = answers[key];
    if (secret && variable) answers[key] = requireSecret(brain, variable);
  }
  return ok(await hidingSecrets(setup, answers, () => setup.check(answers, withTimeout(signal, CHANNEL_TIMEOUT))));
}
