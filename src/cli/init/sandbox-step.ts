import { needsAppArmorProfile } from "../../harnesses/sandbox/probe.ts";
import { findExecutable } from "../../system/environment.ts";
import { Failure, type Fault } from "../../system/failure.ts";
import { askToChoose } from "../ask.ts";
import { type HarnessName, PRODUCTS, whyNoSandbox } from "../harness-list.ts";
import { tell } from "../setup/messages.ts";
import { heading, sentence } from "./screen.ts";

const WITHOUT = "Without it, the assistant asks you before each command or use of a file, and then acts as you.";
const WAYS_ON: ["again" | "without", string][] = [
  ["again", "Check again"],
  ["without", "Go on without the sandbox"],
];
const PACKAGES = { bwrap: "bubblewrap", socat: "socat" };
const INSTALLERS = { apt: "install", dnf: "install", pacman: "-S", zypper: "install", apk: "add" };

/** Whether the new brain gets a sandbox. */
export async function chooseSandbox(harness: HarnessName, given: boolean | undefined): Promise<boolean> {
  heading("Sandbox");
  tell("The sandbox keeps the assistant's commands in one folder, away from your files and the network.");
  if (given === false) {
    tell(`You have turned it off. ${WITHOUT}`);
    return false;
  }
  let lastAdvice = "";
  for (let fault = whyNoSandbox(harness); fault; fault = whyNoSandbox(harness)) {
    if (given) throw new Failure(fault);
    if (process.platform !== "linux") {
      tell(`With ${PRODUCTS[harness].title} it needs Linux. ${WITHOUT}`);
      return false;
    }
    const advice = howToMend(fault);
    tell(advice === lastAdvice ? "It does not work yet." : `${advice}\n\n${WITHOUT}`);
    lastAdvice = advice;
    if ((await askToChoose(WAYS_ON)) === "without") return false;
  }
  tell("It works on this machine.");
  return true;
}

function howToMend(fault: Fault): string {
  const sudo = process.getuid?.() === 0 ? "" : "sudo ";
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findExecutable(program, "/") ? [] : [name]));
  if (missing.length > 0) {
    const installer = Object.entries(INSTALLERS).find(([program]) => findExecutable(program, "/"));
    const lack = `This machine lacks ${missing.join(" and ")}.`;
    if (!installer) return `${lack} In another terminal, install what is missing with your package manager.`;
    return `${lack} In another terminal, run:\n\n  ${sudo}${[...installer, ...missing].join(" ")}`;
  }
  if (!needsAppArmorProfile()) return sentence(new Failure(fault));
  return `AppArmor does not let bubblewrap make a sandbox. To allow that for every user, run in another terminal:

  echo 'abi <abi/4.0>,
  profile bwrap /usr/bin/bwrap flags=(unconfined) {
    userns,
  }' | ${sudo}tee /etc/apparmor.d/bwrap
  ${sudo}systemctl reload apparmor`;
}
