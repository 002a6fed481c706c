import { expect, test } from "vitest";
import { PNG } from "../support/pictures.js";
import { createTelegramChat } from "../support/telegram.js";
import { contractTurns } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";
import { said, shown as sent } from "./support/driver-contract.js";

const turn = contractTurns("Bash");
const pathsIn = (request) => [...new Set(sent(request).match(/attachments\/\w{16}-photo\.jpg/g))];

test("with Claude Code, an album gets one answer, and a later question opens its photos", async () => {
  const { brain, telegram, edit, shown, shownTexts } = await createTelegramChat();
  edit(({ assistants: { helper } }) => Object.assign(helper, { command: undefined, harness: "claude" }));
  // The model knows no path but those that it is sent.
  const openLastPhoto = {
    get block() {
      return turn.own("read", { ref: pathsIn(model.requests.at(-1)).at(-1) }).block;
    },
  };
  const model = await connectClaude(brain, [turn.reply(said("The second.")), openLastPhoto, turn.reply(said("Grey."))]);
  await brain.watch();

  telegram.mostPerPoll = 1;
  telegram.sayAlbum(["first", "second", PNG], (index) => index === 0 && { caption: "Which is the widest?" });
  await shown("The second.");
  expect(pathsIn(model.requests[0])).toHaveLength(3);

  telegram.say("What colour is the last?");
  await shown("Grey.");
  expect(sent(model.requests.at(-1))).toMatch(/"type":"image"[^}]*iVBORw0KGgo/);
  expect(shownTexts()).toEqual(["The second.", "Grey."]);
});
