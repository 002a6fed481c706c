import { withPerson } from "../../config/add-person.ts";
import { declared, loadConfig, readConfigText } from "../../config/load.ts";
import { kindOf } from "../../config/providers.ts";
import { saveConfigText } from "../../config/save.ts";
import type { Config } from "../../config/schema.ts";
import { isOwnersTerminal } from "../../runtime/abilities/learning/lessons.ts";
import { subscriptions } from "../../runtime/jobs/subscriptions.ts";
import { deliverNow, queueSend } from "../../runtime/outbox/deliver.ts";
import { awaitPerson, CODE_MINUTES } from "../../runtime/service/pair.ts";
import { createRuntime, type Runtime } from "../../runtime/service/runtime.ts";
import { Failure, UsageFailure } from "../../system/failure.ts";
import { signalQueueChange } from "../../system/queue-signal.ts";
import { openUnattended, runtimeOptions } from "../context.ts";
import { type GlobalOptions, print, printError } from "../output.ts";
import { undelivered } from "../undelivered.ts";

interface Options extends GlobalOptions {
  channel?: string;
  owner?: boolean;
  me: string;
}

export async function pair(name: string, options: Options) {
  if (!isOwnersTerminal()) throw new Failure("only an owner adds a person, and this command was started by a run");
  const opened = runtimeOptions(options, openUnattended);
  const { brain } = opened;
  let config = loadConfig(brain.root);
  const runtime = createRuntime({ ...opened, config: () => config });
  const channel = chosenChannel(config, options.channel);
  const person = { name, channel, isOwner: options.owner ?? false, firstName: options.me };
  // A name or a file that will not do is refused before anyone is asked for anything.
  withPerson(readConfigText(brain.root), { ...person, sender: config.channels.get(channel)?.email ? "a@b" : "0" });

  const { sender, conversation } = await awaitPerson(runtime, channel, (code) => {
    process.stderr.write(`${instruction(config, name, channel, code)}\n`);
  });
  saveConfigText(brain, withPerson(readConfigText(brain.root), { ...person, sender }));
  config = loadConfig(brain.root);
  await welcome(runtime, name, channel, conversation);
  const result = { person: name, id: `${channel}:${sender}`, owner: config.people.get(name)?.owner ?? false };
  print(options, result, () => `Added ${name} as ${result.id}. bf validate says whether all is kept private.`);
}

function chosenChannel(config: Config, given: string | undefined): string {
  const inputs = [...subscriptions(config, "stream"), ...subscriptions(config, "read")];
  const heard = [...new Set(inputs.map(({ channel }) => channel))];
  if (given === undefined && heard.length > 1)
    throw new UsageFailure(`say with --channel which of ${heard.join(", ")}`);
  const channel = given ?? heard[0];
  if (channel === undefined) throw new Failure("there is no channel to write on yet; run bf channel add first");
  declared(config.channels, "channel", channel);
  if (!heard.includes(channel)) throw new Failure(`nothing listens to ${channel}; add it to an assistant's inputs`);
  return channel;
}

function instruction({ channels, people }: Config, name: string, channel: string, code: string): string {
  const settings = channels.get(channel) ?? {};
  const how = settings.email
    ? `as the subject of a mail to ${settings.email.address}`
    : `in a private message ${kindOf(settings) ? "to your bot " : ""}on ${channel}`;
  const condition = settings.discord ? " They must share a server with the bot." : "";
  const warning = people.has(name) ? ` Whoever sends it gets all that is ${name}'s.` : "";
  return `Ask ${name} to send ${code} ${how}.${condition} It works once, for ${CODE_MINUTES} minutes.${warning}`;
}

async function welcome(runtime: Runtime, name: string, channel: string, conversation: string): Promise<void> {
  const text = `Paired. I know you as ${name}. Whoever runs this assistant can read our chat on their computer.`;
  const delivery = await deliverNow(runtime, queueSend(runtime, channel, { text, conversation, reply_to: "" }));
  signalQueueChange(runtime.brain.stateDir);
  const problem = undelivered(delivery);
  if (problem) printError(problem);
}
