// The servers behind the channels of seed-channels/bf.yaml.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterTest } from "../support/cleanup.js";
import { startNtfy } from "../support/ntfy.js";
import { startSlack } from "../support/slack.js";
import { startTelegram } from "../support/telegram.js";

/** Starts those that speak HTTP. `options` make a `bf` reach them, and the mail servers on the given ports. */
export async function startProviders(brain, mailPorts) {
  const [telegram, slack, ntfy] = await Promise.all([startTelegram(), startSlack(), startNtfy()]);
  slack.now = () => brain.now();
  const portOf = ({ url }) => Number(new URL(url).port);
  const ports = {
    20001: portOf(telegram),
    20002: portOf(slack),
    20003: portOf(ntfy),
    20004: mailPorts.smtp,
    20005: mailPorts.imap,
  };
  return { telegram, slack, ntfy, options: leadPorts(ports) };
}

/** Options for a `bf` whose connections to each fixed port go to the given one. */
export function leadPorts(ports) {
  return { preload: [join(import.meta.dirname, "ports.cjs")], env: { TEST_PORTS: JSON.stringify(ports) } };
}

/** Puts a shell script on the brain's PATH. */
export function installScript(brain, name, script) {
  fs.writeFileSync(join(brain.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** An SMTP server with no extensions, which takes every mail. */
export async function startSmtp() {
  const mails = [];
  const server = createServer((socket) => receiveMail(socket, mails));
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => void server.close());
  return { mails, port: server.address().port };
}

function receiveMail(socket, mails) {
  const reply = (line) => socket.write(`${line}\r\n`);
  let lines;
  reply("220 Ready");
  const reader = createInterface({ input: socket, crlfDelay: Number.POSITIVE_INFINITY });
  reader.on("error", () => socket.destroy());
  reader.on("line", (line) => {
    if (lines && line !== ".") return lines.push(line.replace(/^\./, ""));
    if (lines) mails.push(lines.join("\r\n"));
    lines = line === "DATA" ? [] : undefined;
    reply(lines ? "354 Go on" : "250 OK");
  });
}
