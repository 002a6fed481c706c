import { addSensor, type SensorAddition, withSensor } from "../../../config/add-sensor.ts";
import { type Brain, findBrainRoot } from "../../../config/brain.ts";
import { NAME, NAME_RULE } from "../../../config/fields.ts";
import { declared, loadConfig, parseConfig, readConfigText } from "../../../config/load.ts";
import type { Config, Sensor } from "../../../config/schema.ts";
import { ownSecretNames } from "../../../config/secret-uses.ts";
import { secretsFile, storedSecret } from "../../../config/secrets.ts";
import { aheadOf, builtInSecrets, type SensorKind } from "../../../config/sensor-kinds.ts";
import { ALREADY_RUNNING, type Dependencies, runPeriodic } from "../../../runtime/background/run-periodic.ts";
import { trySensor } from "../../../runtime/background/try-sensor.ts";
import type { SensorSetup } from "../../../sensors/sensor.ts";
import { describe, Failure, UsageFailure } from "../../../system/failure.ts";
import { signalQueueChange } from "../../../system/queue-signal.ts";
import { plural } from "../../../system/text.ts";
import { openForRun, openRuntime } from "../../context.ts";
import { type GlobalOptions, paragraphs, print, printError } from "../../output.ts";
import { asAnswers, collectAnswers, hidingSecrets, type Sources } from "../../setup/answers.ts";
import { tell, warnOfOverrides } from "../../setup/messages.ts";

interface Request extends GlobalOptions, Pick<Sources, "given"> {
  kind: SensorKind;
  setup: SensorSetup;
  name: string;
  refresh?: string;
  lookback?: string;
  replace?: boolean;
}

export async function add(request: Request): Promise<void> {
  const { name, kind } = request;
  if (!NAME.test(name)) throw new UsageFailure(`--name ${NAME_RULE}`);
  const brain = openForRun(findBrainRoot(request.brain));
  const addition = await askFor(brain, loadConfig(brain.root), request);
  const runtime = openRuntime(request, () => brain);
  const sensor = declared(parseConfig(withSensor(readConfigText(brain.root), addition)).sensors, "sensor", name);
  const { records, warnings } = await tryOut(runtime, addition, sensor);
  addSensor(brain, addition);
  warnOfOverrides(addition.secrets);
  // So that there is something to read at once, with or without a watch.
  const first = sensor.enabled ? await runPeriodic(runtime, { kind: "sensor", name, settings: sensor }) : undefined;
  signalQueueChange(brain.stateDir);

  for (const warning of warnings) printError(`sensor ${name}: ${warning}`);
  if (first?.error && !first.error.includes(ALREADY_RUNNING)) printError(first.error);
  const result = { sensor: name, kind, records, warnings, secrets: Object.keys(addition.secrets) };
  print(request, result, () => nextSteps(brain, addition, sensor, records));
}

async function askFor(brain: Brain, config: Config, request: Request): Promise<SensorAddition> {
  const { name, kind, setup, given } = request;
  const old = sensorToReplace(config, request);
  if (process.stdin.isTTY) tell(`${setup.guide}\n`);
  const answers = await collectAnswers(setup.questions, { given, existing: asAnswers(old?.[kind] ?? {}) });
  const secrets: Record<string, string> = {};
  const isTaken = (variable: string) =>
    !builtInSecrets(old ?? {}).includes(variable) &&
    (ownSecretNames(config).includes(variable) || storedSecret(brain, variable) !== undefined);
  function store(key: string, secret: string): string {
    const variable = freeName(`${name.slice(0, 40)}_${key}`.toUpperCase().replaceAll("-", "_"), isTaken);
    secrets[variable] = secret;
    return variable;
  }
  const settings = await hidingSecrets(setup, answers, async () => setup.settings(answers, store));
  const usual = old ? undefined : setup;
  const { refresh = usual?.refresh, lookback = usual?.lookback } = request;
  return { name, kind, settings, secrets, refresh, lookback };
}

function sensorToReplace({ sensors }: Config, { name, kind, replace }: Request): Sensor | undefined {
  const old = sensors.get(name);
  if (old && !old[kind]) throw new Failure(`sensor ${name} is of another kind; choose another --name`);
  if (old && !replace) {
    throw new Failure(`sensor ${name} is there already; add another with --name, or change it with --replace`);
  }
  return old;
}

function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let number = 2; isTaken(name); number++) name = `${wanted}_${number}`;
  return name;
}

async function tryOut(runtime: Dependencies, { name, secrets }: SensorAddition, sensor: Sensor) {
  if (process.stdin.isTTY) tell("Trying it…");
  try {
    return await trySensor(runtime, name, sensor, secrets);
  } catch (error) {
    throw new Failure(`nothing was changed: ${describe(error)}`);
  }
}

function nextSteps(brain: Brain, { name, secrets }: SensorAddition, sensor: Sensor, records: number): string {
  const done = [
    `Sensor ${name} is in bf.yaml, and found ${plural(records, "record")}.`,
    Object.keys(secrets).length > 0 && `Secrets are kept in ${secretsFile(brain)}.`,
  ];
  return paragraphs(
    done.filter(Boolean).join("\n"),
    "While bf is running, it keeps this up to date. To start it: bf service install, or bf watch.",
    `To see its records: bf read memories/${name}${aheadOf(sensor) ? "/+7d" : ""}`,
  );
}
