import { SENSOR_KINDS } from "../../../config/sensor-kinds.ts";
import { builtInSensors } from "../../../sensors/built-in.ts";
import type { GlobalOptions } from "../../output.ts";
import { commandWithKinds, defineQuestions } from "../../setup/flags.ts";
import { add } from "./add.ts";

export async function parseAndAdd(words: string[], global: GlobalOptions): Promise<void> {
  const program = commandWithKinds("bf sensor add");
  const chosen = SENSOR_KINDS.filter((kind) => kind === words[0]);
  for (const kind of chosen.length > 0 ? chosen : SENSOR_KINDS) {
    const { setup } = await builtInSensors[kind]();
    const command = program
      .command(kind)
      .summary(setup.summary)
      .description(setup.guide)
      .option("--name <name>", "the sensor's name in bf.yaml", kind)
      .option("--refresh <duration>", `how often it looks for news (default: ${setup.refresh})`)
      .option("--lookback <duration>", `how far back it reads (default: ${setup.lookback ?? "1d"})`)
      .option("--replace", "change the sensor that has this name");
    const given = defineQuestions(command, setup.questions);
    command.action(({ name, refresh, lookback, replace }) =>
      add({ ...global, kind, setup, given, name, refresh, lookback, replace }),
    );
  }
  await program.parseAsync(words, { from: "user" });
}
