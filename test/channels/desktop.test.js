import { expect, test } from "vitest";
import { expectRefusal, helperBrain, install } from "../support/one-assistant.js";

const RECORD = `printf '%s\\0' "$@" > "shown.$(cat count)"; echo "$(($(cat count) + 1))" > next; cat next > count`;
const AWKWARD = '--icon=/x <img src="a"> & \\074b> " & (do shell script "true") {{home}} \0';

function createDesktop() {
  const brain = helperBrain({}, { channels: { desktop: { desktop: {} } } });
  brain.write("count", "0");
  const send = (stdin) => brain.bf(["channel", "send", "desktop", "--stdin"], { stdin });
  const shown = (number) => brain.read(`shown.${number}`).split("\0").slice(0, -1);
  return { brain, send, shown };
}

test("text reaches either notifier as text, never as an option, markup or script", async () => {
  const { brain, send, shown } = createDesktop();
  install(brain, "notify-send", RECORD);
  await send(AWKWARD);
  const body = '--icon=/x &lt;img src="a"&gt; &amp; \\\\074b&gt; " &amp; (do shell script "true") {{home}} \\\\u0000';
  expect(shown(0)).toEqual(["--app-name=Brainframe", "--", "Brainframe", body]);

  install(brain, "osascript", RECORD);
  await send(AWKWARD);
  expect(shown(1).slice(6)).toEqual(["--", "Brainframe", AWKWARD.replace("\0", "\\u0000")]);
  expect(shown(1).slice(0, 6).join()).not.toContain("shell");
});

test("a missing notifier is named, and a part that failed is sent later without the one before it", async () => {
  const { brain, send, shown } = createDesktop();
  expectRefusal(await brain.bf(["channel", "add", "desktop"]), /notify-send is not installed/);

  install(brain, "notify-send", `[ "$(cat count)" = 1 ] && exit 1; ${RECORD}`);
  const [first, second] = ["one ".repeat(200).trim(), "two ".repeat(200).trim()];
  expect((await send(`${first}\n\n${second}`)).json.state).toBe("pending");
  install(brain, "notify-send", RECORD);
  brain.advance(60);
  await brain.json(["update"]);

  expect([shown(0).slice(2), shown(1).slice(2)]).toEqual([
    ["Brainframe (1/2)", first],
    ["Brainframe (2/2)", second],
  ]);
  expect(brain.exists("shown.2")).toBe(false);
});

test("setup sends a test, and adds nothing where the notifier fails", async () => {
  const { brain, shown } = createDesktop();
  const add = () => brain.bf(["channel", "add", "desktop", "--name", "screen", "--title", "Mine"]);
  install(brain, "osascript", "exit 1");
  expectRefusal(await add(), /could not show a test/);
  expect(brain.read("bf.yaml")).not.toContain("screen");

  install(brain, "osascript", RECORD);
  expect((await add()).stderr).toMatch(/If it did not appear, allow notifications from Script Editor/);
  expect(shown(0).slice(-2)).toEqual(["Mine", "This desktop is connected."]);
  expect(brain.read("bf.yaml")).toContain("screen");
});
