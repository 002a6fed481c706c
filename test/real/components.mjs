// The real programs that these tests run. To add one, add a row; install.mjs does the rest.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const cache = fileURLToPath(new URL("../../.cache", import.meta.url));

/** Programs from npm. Install scripts never run, so `program` is a path under node_modules that works without them. */
export const npmComponents = {
  claude: {
    package: "@anthropic-ai/claude-code",
    version: "2.1.358",
    program: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  },
  pi: {
    package: "@mariozechner/pi-coding-agent",
    version: "0.73.1",
    program: "@mariozechner/pi-coding-agent/dist/cli.js",
  },
  codex: { package: "@openai/codex", version: "0.177.3", program: "@openai/codex/bin/codex.js" },
  gemini: { package: "@google/gemini-cli", version: "0.72.0", program: "@google/gemini-cli/bundle/gemini.js" },
  opencode: {
    package: "opencode-ai",
    version: "1.19.5",
    program: `opencode-${process.platform}-${process.arch}/bin/opencode`,
  },
  playwright: { package: "playwright-core", version: "1.66.1", program: "playwright-core/index.mjs" },
  axe: { package: "axe-core", version: "4.14.1", program: "axe-core/axe.min.js" },
};

/** Programs that the tests need on Linux, each with its Debian package. */
export const debianComponents = {
  aiosmtpd: "python3-aiosmtpd",
  bash: "bash",
  chromium: "chromium",
  dovecot: "dovecot-imapd",
  gzip: "gzip",
  ip: "iproute2",
  mount: "mount",
  openssl: "openssl",
  tar: "tar",
  tmux: "tmux",
  "systemd-analyze": "systemd",
  umount: "mount",
  unshare: "util-linux",
  zstd: "zstd",
};

/** Where an npm component is installed. The version is part of the name, so a new pin never runs an old copy. */
export function installFolder(name) {
  return join(cache, `${name}-${npmComponents[name].version}`);
}

/** The path of a component, or undefined. An npm component is looked for only in our own cache, never on PATH. */
export function findComponent(name) {
  const candidates =
    name in npmComponents
      ? [join(installFolder(name), "node_modules", npmComponents[name].program)]
      : [...process.env.PATH.split(delimiter), "/usr/sbin", "/sbin"].map((folder) => join(folder, name));
  return candidates.find((file) => existsSync(file));
}

export function requireComponent(name) {
  const file = findComponent(name);
  if (!file) throw new Error(`${name} is not installed; \`npm run test:real\` installs it.`);
  return file;
}
