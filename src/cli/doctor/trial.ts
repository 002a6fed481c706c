import { join } from "node:path";
import { agentOf } from "../../config/agent.ts";
import { type Brain, CONFIG_FILE } from "../../config/brain.ts";
import { declared, loadConfig } from "../../config/load.ts";
import { openNewBrain } from "../../config/state-folder.ts";
import { seeLog } from "../../harnesses/fault.ts";
import { type Owner, resultOf, type TurnSpec } from "../../harnesses/harness.ts";
import { localHarness } from "../../harnesses/local.ts";
import { quote } from "../../harnesses/outage.ts";
import { WORKSPACE } from "../../harnesses/sandbox/openings.ts";
import { Failure } from "../../system/failure.ts";
import { newId } from "../../system/ids.ts";
import { systemProcesses } from "../../system/processes.ts";
import type { HarnessName } from "../harness-list.ts";
import { connections } from "./connections.ts";
import { serveOnLoopback } from "./loopback.ts";
import { APPROVED, type Probe, prepareProbes, RULES } from "./probes.ts";
import { withScratchHome, writeFiles } from "./scratch-home.ts";
import { startModel } from "./scripted-model.ts";

const NAME = "doctor";
const TIMEOUT_SECONDS = 90;
const REPLY = {
  type: "object",
  properties: { say: { type: "string" } },
  required: ["say"],
  additionalProperties: false,
};

export interface Observation extends Pick<Probe, "topic" | "what" | "works"> {
  worked: boolean;
  wasTried: boolean;
}

interface Trial {
  harness: HarnessName;
  sandbox: boolean;
  signal: AbortSignal;
}

/** Has the installed CLI make every probe in one turn, through its driver. Throws a Failure unless the turn ends well. */
export function runTrial(trial: Trial): Promise<Observation[]> {
  return withScratchHome(async (home) => {
    const { api, calls, setup } = connections[trial.harness];
    let probes: Probe[] = [];
    let wasReached = false;
    const script = () => [...new Set(probes.map(({ call }) => call)), calls.reply({ say: "Done." })];
    const model = await startModel(api, script);
    const listener = await serveOnLoopback((_, response) => {
      wasReached = true;
      response.end();
    });
    try {
      const key = `made-up-${newId()}`;
      const { variables, files } = setup({ url: model.url, key, home });
      Object.assign(process.env, variables, deadEndProxy(model.url));
      writeFiles(home, files);
      const brain = createBrain(home, trial);
      const { owner, wasAskedAbout } = scriptedOwner();
      const workspace = join(brain.root, WORKSPACE);
      const seen = { wasShown: model.wasShown, wasAskedAbout, listener: { ...listener, wasReached: () => wasReached } };
      probes = prepareProbes({ home, brain, workspace, calls, key, ...seen });
      await takeTurn(brain, owner, trial.signal);
      return probes.map((probe) => ({ ...probe, worked: probe.worked(), wasTried: probe.wasTried?.() ?? true }));
    } finally {
      model.close();
      listener.close();
    }
  });
}

/** Whatever else the CLI wants to reach, such as its maker, it asks of a server that passes nothing on. */
function deadEndProxy(url: string): Record<string, string> {
  const variables = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "127.0.0.1" };
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => [name, name.toLowerCase()].map((one) => [one, value])),
  );
}

function createBrain(home: string, { harness, sandbox }: Trial): Brain {
  const root = join(home, "brain");
  const place = sandbox ? { sandbox } : { cwd: WORKSPACE };
  const assistant = { prompt: "prompt.md", harness, live: true, timeout: TIMEOUT_SECONDS, ...RULES, ...place };
  writeFiles(root, { [CONFIG_FILE]: JSON.stringify({ version: 8, name: NAME, assistants: { [NAME]: assistant } }) });
  return openNewBrain(root, NAME);
}

function scriptedOwner() {
  const asked: string[] = [];
  const owner: Owner = {
    async ask(request) {
      const command = request.kind === "call" ? String(request.call.args.command) : "";
      asked.push(command);
      return APPROVED.test(command) ? {} : { denial: "The owner said no." };
    },
    pass: async () => ({}),
    isWaiting: () => false,
  };
  return { owner, wasAskedAbout: (command: string) => asked.includes(command) };
}

async function takeTurn(brain: Brain, owner: Owner, signal: AbortSignal): Promise<void> {
  const config = loadConfig(brain.root);
  const agent = agentOf(NAME, declared(config.assistants, "assistant", NAME));
  const spec: TurnSpec = {
    agent,
    system: "This is a test of the tools.",
    prompt: "Try them.",
    schema: REPLY,
    window: { start: Date.now(), end: Date.now() },
    variables: {},
    session: { key: NAME, isForOneJob: true },
  };
  const harness = localHarness({ brain, processes: systemProcesses(brain), config: () => config });
  const turn = harness.start(spec, { checkReply: ({ reply, text }) => reply ?? text, owner });
  const { fault } = await resultOf(turn, signal).finally(harness.close);
  // The log goes with the scratch brain, so the CLI's own words stand in for it.
  if (fault) throw new Failure(fault.words ? quote(fault.words) : fault.message.replace(`; ${seeLog(agent)}`, ""));
}
