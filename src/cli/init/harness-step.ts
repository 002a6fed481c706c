import { askToChoose } from "../ask.ts";
import {
  HARNESSES,
  type HarnessChoice,
  type HarnessName,
  installedHarnesses,
  isInstalled,
  PRODUCTS,
  STAND_IN,
} from "../harness-list.ts";
import { tell } from "../setup/messages.ts";
import { heading, indented } from "./screen.ts";

const installCommand = (harness: HarnessName) => `npm install -g ${PRODUCTS[harness].npmPackage}`;

export async function chooseHarness(given: HarnessChoice | undefined): Promise<HarnessChoice> {
  heading("Harness");
  tell("Your assistant thinks with an agent CLI, which is called its harness.");
  const harness = given ?? (await chooseAmongInstalled());
  if (harness === STAND_IN) tell(`For now ${STAND_IN} is used instead, and only repeats what it is sent.`);
  else if (isInstalled(harness)) tell(`It will use ${PRODUCTS[harness].title}.`);
  else tell(`It will use ${PRODUCTS[harness].title}, once you have installed that:\n  ${installCommand(harness)}`);
  return harness;
}

async function chooseAmongInstalled(): Promise<HarnessName> {
  if (installedHarnesses().length === 0) await awaitInstall();
  const installed = installedHarnesses();
  const [only, another] = installed;
  if (only && !another) return only;
  tell(only ? "You have several. Which shall it use?" : "Which one will you install?");
  return askToChoose((only ? installed : HARNESSES).map((harness) => [harness, PRODUCTS[harness].title]));
}

/** Ends when one is there, or when the person would rather install it later. */
async function awaitInstall(): Promise<void> {
  const commands = indented(HARNESSES.map((harness) => [PRODUCTS[harness].title, installCommand(harness)]));
  tell(`None is installed. In another terminal, install one of these and log in to it:\n\n${commands}\n`);
  for (;;) {
    const choice = await askToChoose([
      ["again", "Check again"],
      ["later", "Go on, and install one later"],
    ]);
    if (choice === "later" || installedHarnesses().length > 0) return;
    tell("There is still none on this terminal's PATH.");
  }
}
