import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { systemClock } from "../../system/clock.ts";
import { shellQuote } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { escapeMarkup } from "../../system/text.ts";
import { SECOND } from "../../system/time.ts";
import { outputOf, runOrFail, STOP_SECONDS } from "./control.ts";
import type { Definition, ServiceKind } from "./definition.ts";

const domain = `gui/${process.getuid?.()}`;
/** In the home folder. macOS keeps a background program out of these, and syncing may take their files off the disk. */
const PROTECTED_FOLDERS = {
  Documents: "Documents",
  Desktop: "Desktop",
  Downloads: "Downloads",
  "Library/Mobile Documents": "iCloud Drive",
  "Library/CloudStorage": "a cloud drive",
};

export const launchd: ServiceKind = {
  fileOf,
  render,
  warnings,
  pathIn,
  isAvailable: () => outputOf("launchctl", "print", domain) !== undefined,
  isRunning: (name) => /^\s*state = running$/m.test(outputOf("launchctl", "print", `${domain}/${name}`) ?? ""),
  logCommand: (definition) => `tail -f ${shellQuote(logFile(definition))}`,

  async start(name) {
    await unload(name);
    runOrFail("launchctl", "enable", `${domain}/${name}`);
    runOrFail("launchctl", "bootstrap", domain, fileOf(name));
    return [];
  },

  async remove(name) {
    await unload(name);
    fs.rmSync(fileOf(name));
  },
};

function fileOf(name: string): string {
  return join(homedir(), "Library", "LaunchAgents", `${name}.plist`);
}

function warnings({ brain, argv: [node] }: Definition): string[] {
  // A Mac's disk ignores case.
  const [root, home] = [fs.realpathSync(brain.root), fs.realpathSync(homedir())];
  const isWithin = (folder: string) => `${root}/`.toLowerCase().startsWith(join(home, folder, "/").toLowerCase());
  const [, place] = Object.entries(PROTECTED_FOLDERS).find(([folder]) => isWithin(folder)) ?? [];
  const remedy = `move it elsewhere, such as ~/brain, or give ${node} Full Disk Access in System Settings`;
  return place ? [`the brain is in ${place}, which macOS may not let a service read; ${remedy}`] : [];
}

function logFile({ brain }: Pick<Definition, "brain">): string {
  return join(brain.stateDir, "service.log");
}

/** `bootout` may return, even with an error, while the job is still ending. Until then it cannot be loaded again. */
async function unload(name: string): Promise<void> {
  const target = `${domain}/${name}`;
  outputOf("launchctl", "bootout", target);
  for (let waited = 0; outputOf("launchctl", "print", target) !== undefined; waited++) {
    if (waited > STOP_SECONDS) throw new Failure(`the service did not stop; run launchctl bootout ${target}`);
    await systemClock.sleep(SECOND);
  }
}

function render(definition: Definition): string {
  const { name, argv, environment } = definition;
  const variables = Object.entries(environment).map(([key, value]) => `<key>${key}</key>${string(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key>
  <array>
    ${argv.map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>StandardErrorPath</key>${string(logFile(definition))}
</dict>
</plist>
`;
}

function pathIn(text: string): string | undefined {
  const path = /<key>PATH<\/key><string>(.*)<\/string>/.exec(text)?.[1];
  return path?.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

function string(text: string): string {
  return `<string>${escapeMarkup(text)}</string>`;
}
