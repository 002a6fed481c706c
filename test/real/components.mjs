// The real programs that these tests run. To add one, add a row; install.mjs does the rest.
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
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
    package: "@earendil-works/pi-coding-agent",
    version: "1.10.0",
    program: "@earendil-works/pi-coding-agent/dist/bundle/cli.js",
  },
  "old-pi": {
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

/** Programs from conda-forge. pi needs a newer Node than Brainframe does. */
export const condaComponents = {
  node: { package: "nodejs", version: "22", program: "bin/node" },
};

/** Programs and files that the tests need on Linux, each with its Debian package. */
export const debianComponents = {
  aiosmtpd: "python3-aiosmtpd",
  bash: "bash",
  tee: "coreutils",
  bwrap: "bubblewrap",
  chromium: "chromium",
  curl: "curl",
  dovecot: "dovecot-imapd",
  "espeak-ng": "espeak-ng",
  gzip: "gzip",
  ip: "iproute2",
  mount: "mount",
  nsenter: "util-linux",
  openssl: "openssl",
  opusdec: "opus-tools",
  pdftotext: "poppler-utils",
  pocketsphinx_continuous: "pocketsphinx",
  "/usr/share/pocketsphinx/model/en-us/en-us": "pocketsphinx-en-us",
  python3: "python3",
  radicale: "radicale",
  "redis-server": "redis-server",
  setpriv: "util-linux",
  socat: "socat",
  tar: "tar",
  tmux: "tmux",
  "systemd-analyze": "systemd",
  umount: "mount",
  unshare: "util-linux",
  zstd: "zstd",
};

/** Where a component is installed. The version is part of the name, so a new pin never runs an old copy. */
export function installFolder(name) {
  return join(cache, `${name}-${(npmComponents[name] ?? condaComponents[name]).version}`);
}

/** The path of a component, or undefined. */
export function findComponent(name) {
  return placesOf(name).find((file) => existsSync(file));
}

/** What is installed in our own cache is looked for only there, never on PATH. */
function placesOf(name) {
  if (name in npmComponents) return [join(installFolder(name), "node_modules", npmComponents[name].program)];
  if (name in condaComponents) return [join(installFolder(name), condaComponents[name].program)];
  if (isAbsolute(name)) return [name];
  return [...process.env.PATH.split(delimiter), "/usr/sbin", "/sbin"].map((folder) => join(folder, name));
}

export function requireComponent(name) {
  const file = findComponent(name);
  if (!file) throw new Error(`${name} is not installed; \`npm run test:real\` installs it.`);
  return file;
}
