// What pi does in its own way in a live turn, under either of its names.
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { texts } from "../../support/chat.js";
import { install } from "../../support/one-assistant.js";
import { until } from "../../support/wait.js";
import { blocksOf } from "./anthropic.js";
import { shown } from "./driver-contract.js";
import { allEnded, descendantsOf, heldCommand, heldTurn, liveChat, liveProgram, sessionFiles } from "./live-brain.js";
import { openTerminal } from "./terminal.js";

/** Stands between Brainframe and pi, and passes a steer on only once pi's run has ended. */
const DELAY_STEERS = `import { writeFileSync } from "node:fs";
  import { createInterface } from "node:readline";
  let held = "";
  for await (const line of createInterface({ input: process.stdin })) {
    if (JSON.parse(line).type === "steer") {
      held += line + "\\n";
      writeFileSync(process.argv[2], "");
    } else {
      console.log(held + line);
      held = "";
    }
  }`;

const isSummaryRequest = ({ body }) => !body.tools?.length;
const lastText = (request) => blocksOf(request, "text").at(-1).text;

function setCompaction(brain, compaction) {
  const file = "../home/.pi/agent/settings.json";
  brain.write(file, JSON.stringify({ ...JSON.parse(brain.read(file)), compaction }));
}

async function teach(brain, principle) {
  await brain.bf(["brain", "init"]);
  const rule = ["--topic", "brevity", "--signal", "positive", "--principle", principle];
  await brain.json(["brain", "feedback", "--json", "--force-confirmed", ...rule]);
}

export function piLiveTests(driver) {
  const { turn } = driver;

  /** Gives as many summaries as pi asks for, and what `then` gives to the request after them. */
  function summaries(chat, then) {
    const step = (request) => {
      if (!isSummaryRequest(request)) return then();
      chat.will(step);
      return turn.text("They spoke of fish.");
    };
    return step;
  }

  test("a turn lasts through a retry, a reminder and an overflow, after which the rules are told again", async () => {
    const chat = await liveChat(driver, { learn: true });
    const { brain, ask, will, reply, exchange, starts } = chat;
    setCompaction(brain, { keepRecentTokens: 1 });
    await teach(brain, "Keep to ten words");
    await brain.watch();

    const first = await exchange("Hello, marlin.", turn.error(529, "Overloaded"), turn.text("Hi."));
    expect(lastText(first)).toContain("Nobody has seen that");
    expect(JSON.stringify(first.body.system)).not.toContain("Current date");
    expect(lastText(await exchange("And now?"))).not.toContain("ten words");

    will(
      turn.error(400, "prompt is too long: 1213462 tokens > 1000000 maximum"),
      summaries(chat, () => reply("Shortened.")),
    );
    expect(await ask("Go on.")).toBe("Shortened.");
    const last = await exchange("Once more.");

    expect(shown(last)).toContain("They spoke of fish.");
    expect(shown(last)).not.toContain("marlin");
    expect(lastText(last)).toContain("Keep to ten words");
    expect(starts()).toHaveLength(1);
  });

  test("a compaction that follows the reply belongs to its turn, so the next is told the rules again", async () => {
    const chat = await liveChat(driver, { learn: true });
    const { brain, provider, model, will, reply, repliesTo } = chat;
    setCompaction(brain, { keepRecentTokens: 1, reserveTokens: 10_000_000 });
    await teach(brain, "Keep to ten words");
    await brain.watch();

    const replyAndCompact = (say) => () => {
      will(summaries(chat, replyAndCompact("Two.")));
      return reply(say);
    };
    will(replyAndCompact("One."));
    for (const [text, answer] of [
      ["Hello.", "One."],
      ["And now?", "Two."],
    ]) {
      const message = provider.say(text);
      await until(() => texts(repliesTo(message)).includes(answer));
    }

    const second = model.requests.findLast((request) => !isSummaryRequest(request));
    expect(shown(second)).toContain("They spoke of fish.");
    expect(lastText(second)).toContain("Keep to ten words");
  });

  test("the terminal shows its tool and its reply as they come", async () => {
    const { brain, will, reply } = await liveProgram(driver, {});
    const [invalid, valid] = [heldTurn(turn.reply({ say: "A first draft." })), heldTurn(reply("The last word."))];
    will(turn.shell("echo hello"), invalid.step, valid.step);
    const { press, shows } = openTerminal(brain, ["chat"]);
    await shows(/^>$/m);

    press("Go on.", "Enter");
    await shows(/Running echo hello$/m);
    invalid.release();
    await shows(/^A first draft\.$/m);
    valid.release();
    await shows(/^The last word\.$/m);
  });

  test("two steers reach the model together, and what pi repeats does not count towards max_bytes", async () => {
    const { brain, provider, model, will, reply, replyTo, watchHandovers } = await liveChat(driver, {
      max_bytes: 8192,
    });
    const handedOver = watchHandovers();
    await brain.watch();
    const work = heldCommand(brain);
    const long = "word ".repeat(700).trim();

    will(turn.shell(work.command), reply(long));
    provider.say("Order tea.");
    await work.started();
    provider.say("And cake.");
    await handedOver(2);
    const last = provider.say("And cream.");
    await handedOver(3);
    work.release();

    expect(await replyTo(last)).toBe(long);
    expect(model.requests).toHaveLength(2);
    expect(shown(model.requests[1])).toMatch(/And cake.*And cream/);
  });

  test("a steer that crosses the end of the run reaches the model once, in that same turn", async () => {
    const { brain, provider, model, will, reply, replyTo } = await liveChat(driver);
    const [program, filter, sign] = [join(brain.bin, "pi"), brain.path("../delay.mjs"), brain.path("../steered")];
    fs.writeFileSync(filter, DELAY_STEERS);
    fs.renameSync(program, `${program}-direct`);
    install(brain, "pi", `node '${filter}' '${sign}' | '${program}-direct' "$@"`);
    await brain.watch();

    const held = heldTurn(reply("Tea is ordered."));
    will(held.step, reply("Cake as well."));
    provider.say("Order tea.");
    await held.reached();
    const second = provider.say("And cake.");
    await until(() => fs.existsSync(sign));
    held.release();

    expect(await replyTo(second)).toBe("Cake as well.");
    expect(model.requests).toHaveLength(2);
    expect(shown(model.requests[1]).match(/And cake/g)).toHaveLength(1);
  });

  test("its one private file outlasts a change of model, and is replaced when a line of it is damaged", async () => {
    const { brain, ask, exchange } = await liveChat(driver);
    brain.write("note.md", "swordfish");
    const watch = await brain.watch();

    await ask(`/model ${driver.model}`);
    expect((await exchange("Read the note.", turn.shell("cat note.md"))).body.model).toBe(driver.model);
    await ask("/model default");
    const resumed = await exchange("And now?");
    expect(resumed.body.model).not.toBe(driver.model);
    expect(shown(resumed)).toContain("swordfish");

    await watch.event({ event: "delivery", state: "delivered" }, 4);
    await watch.stop();
    const [file] = sessionFiles(brain, "swordfish");
    expect(fs.statSync(join(file, "..")).mode & 0o777).toBe(0o700);
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("And now?", '"'));
    await brain.watch();
    const rebuilt = await exchange("Are you there?");

    for (const words of ["Read the note.", "And now?"]) expect(shown(rebuilt)).toContain(words);
    expect(sessionFiles(brain, "Are you there?")).toEqual([file]);
    expect(sessionFiles(brain, "swordfish")).toEqual([]);
  });

  test("with no login, and then a refused one, the message waits and is answered", async () => {
    const { brain, provider, will, reply, replyTo } = await liveChat(driver);
    delete brain.env.ANTHROPIC_API_KEY;
    const watch = await brain.watch();
    const waiting = { event: "job", state: "queued", attempts: 0, error: expect.stringContaining("login") };

    const message = provider.say("Are you there?");
    expect(await watch.event({ event: "job" })).toMatchObject(waiting);
    brain.write("../home/.pi/agent/auth.json", JSON.stringify({ anthropic: { type: "api_key", key: "made-up" } }));
    will(turn.error(401, "invalid x-api-key"), reply("Back again."));
    brain.advance(30);
    expect(await watch.event({ event: "job" }, 2)).toMatchObject(waiting);
    brain.advance(30);

    expect(await replyTo(message, 2)).toBe("Back again.");
  });

  test("ended while a hook holds its call, it leaves no process, and the call does not run later", async () => {
    const hooks = `import { writeFileSync } from "node:fs";
      export function before(t, { args }) {
        if (args.command !== "git init held") return;
        writeFileSync(new URL("../../../asked", import.meta.url), "");
        return new Promise(() => {});
      }`;
    const { brain, provider, will, exchange, starts } = await liveProgram(driver, { "hooks/tools.js": hooks });
    const watch = await brain.watch();
    will(turn.shell("git init held"));
    provider.say("Make one.");
    await until(() => brain.exists("asked"));
    const [{ pid }] = starts();
    const processes = [{ pid }, ...descendantsOf(pid)];

    await brain.json(["queue", (await watch.event({ event: "started" })).job, "--cancel"]);
    await allEnded(processes);
    const next = await exchange("Make another.", turn.shell("git init free"));

    expect(shown(next)).toContain("git init held");
    expect(["held", "free"].filter((name) => brain.exists(name))).toEqual(["free"]);
  });
}
