import { asRoot, installCommand, missingPackages } from "../../harnesses/sandbox/packages.ts";
import { needsAppArmorProfile } from "../../harnesses/sandbox/probe.ts";
import { Failure, type Fault } from "../../system/failure.ts";
import { askToChoose } from "../ask.ts";
import { type HarnessName, PRODUCTS, whyNoSandbox } from "../harness-list.ts";
import { tell } from "../setup/messages.ts";
import { errorInWords, heading } from "./screen.ts";

const WITHOUT = "Without it, the assistant asks you before each command or use of a file, and then acts as you.";
const WAYS_ON: ["again" | "without", string][] = [
  ["again", "Check again"],
  ["without", "Go on without the sandbox"],
];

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
    const advice = howToFix(fault);
    tell(advice === lastAdvice ? "It does not work yet." : `${advice}\n\n${WITHOUT}`);
    lastAdvice = advice;
    if ((await askToChoose(WAYS_ON)) === "without") return false;
  }
  tell("It works on this machine.");
  return true;
}

function howToFix(fault: Fault): string {
  const missing = missingPackages();
  if (missing.length > 0) {
    const command = installCommand(missing);
    const lack = `This machine does not have ${missing.join(" and ")}.`;
    if (!command) return `${lack} In another terminal, install what is missing with your package manager.`;
    return `${lack} In another terminal, run:\n\n  ${command}`;
  }
  if (!needsAppArmorProfile()) return errorInWords(new Failure(fault));
  return `AppArmor does not let bubblewrap make a sandbox. To allow that for every user, run in another terminal:

  echo 'abi <abi/4.0>,
  profile bwrap /usr/bin/bwrap flags=(unconfined) {
    userns,
  }' | ${asRoot("tee /etc/apparmor.d/bwrap")}
  ${asRoot("systemctl reload apparmor")}`;
}
