// What surrounds the brain of seed-abilities/, both when its fixture is written and when it is opened.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { repository } from "../support/brain.js";
import { openProvider } from "../support/channel.js";
import { installClaude } from "../support/claude.js";
import { consoleAt } from "../support/console.js";
import { conversing } from "../support/control.js";
import { CONNECTED, startDiscord } from "../support/discord.js";
import { TOKEN } from "../support/discord-server.js";
import { BEARER, post, SECRET } from "../webhooks/support.js";
import { installScript, leadPorts } from "./providers.js";

const support = (file) => join(repository, "test/support", file);

export async function surround(brain) {
  installScript(brain, "provider", `exec node '${support("provider.cjs")}' "$@"`);
  installScript(brain, "provider-send", `exec sh '${support("provider-send.sh")}' "$@"`);
  Object.assign(brain.env, { DISCORD_TOKEN: TOKEN, CI_SECRET: SECRET });
  const discord = await startDiscord();
  discord.now = () => brain.now();
  const provider = openProvider(brain);
  const options = leadPorts({ 20006: discord.port });
  const start = () => startWatch(brain, options);
  return { brain, discord, provider, claude: installClaude(brain), options, start, ...conversing(provider) };
}

async function startWatch(brain, options) {
  const watch = await brain.watch(["--web", "0"], options);
  await watch.event({ ...CONNECTED, channel: "discord" });
  const { url } = await watch.event({ event: "webhook" });
  const { get } = consoleAt((await watch.event({ event: "console" })).url);
  /** Gives the status of a webhook's event, whose delivery id is its body. */
  const deliver = async (id) => (await post(url, id, { ...BEARER, "Idempotency-Key": id })).status;
  return { watch, get, deliver };
}

/** Commits to the repository that the sensor reads. The same subjects in the same order give the same hashes. */
export function commit(brain, subject) {
  const cwd = join(brain.scratch, "code");
  const date = "2027-03-01T09:00:00Z";
  const env = { ...brain.env, GIT_CONFIG_NOSYSTEM: "1", GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
  const git = (...args) => execFileSync("git", args, { cwd, env });
  fs.mkdirSync(cwd, { recursive: true });
  git("-c", "init.defaultBranch=main", "init");
  git("-c", "user.name=Owner", "-c", "user.email=owner@example.org", "commit", "--allow-empty", "--message", subject);
}
