import { expect, test } from "vitest";
import { startNtfy } from "../support/ntfy.js";
import { helperBrain, install } from "../support/one-assistant.js";
import { openTerminal } from "./support/terminal.js";

async function reachTokenPrompt() {
  const ntfy = await startNtfy({ token: "tk_swordfish" });
  const brain = helperBrain();
  const terminal = openTerminal(brain, ["channel", "add", "ntfy", "--api-url", ntfy.url, "--with-token"]);
  await terminal.shows(/Install the ntfy app[\s\S]*Enter the topic \[bf-\w+\]:/);
  terminal.press("garden", "Enter");
  await terminal.shows(/\]: garden\nEnter an access token \(hidden\):/);
  return { ntfy, brain, ...terminal };
}

test("on a terminal it asks, hides the secret, and says what comes next", async () => {
  const { ntfy, brain, press, shows, screen } = await reachTokenPrompt();
  press("Enter");
  await shows(/hidden\):\s+Enter an access token/);
  press("tk_swordfisx", "BSpace", "h", "Enter");
  await shows(/Added channel ntfy[\s\S]*bf service install[\s\S]*ended 0/);

  expect(screen()).not.toContain("sword");
  expect(ntfy.messages).toMatchObject([{ path: "/garden" }]);
  expect(brain.read("bf.yaml")).toContain("token: NTFY_TOKEN");
});

test("Ctrl-C at the hidden prompt changes nothing, and gives the terminal its echo back", async () => {
  const { brain, press, shows } = await reachTokenPrompt();
  press("tk_", "C-c");
  await shows(/nothing was changed\s+ended 130/);
  press("visible");
  await shows(/visible/);
  expect(brain.read("bf.yaml")).not.toContain("ntfy");
});

test.each([
  ["y", /Added channel desktop[\s\S]*ended 0/, true],
  ["n", /Script\s+Editor[\s\S]*ended 1/, false],
])("the desktop is added only if its test was seen: %s", async (answer, outcome, isAdded) => {
  const brain = helperBrain();
  install(brain, "osascript", "exit 0");
  const { press, shows } = openTerminal(brain, ["channel", "add", "desktop"], { columns: 200 });
  await shows(/Did it appear\?/);
  press("Enter");
  await shows(/Did it appear\?[\s\S]*Did it appear\?/);
  press(answer, "Enter");
  await shows(outcome);
  expect(brain.read("bf.yaml").includes("desktop")).toBe(isAdded);
});
