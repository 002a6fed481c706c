// Incoming mail, which anyone can write.
import assert from "node:assert/strict";
import { isAuthenticated } from "../../../src/channels/email/authentication.ts";
import { htmlAsText } from "../../../src/channels/email/body.ts";
import { readHeading, whyDoubted } from "../../../src/channels/email/headers.ts";
import { textOf } from "../../../src/channels/email/quoting.ts";
import { assertNoneLost, MARKERS, markersIn } from "../markers.js";

const [KIB, MIB] = [2 ** 10, 2 ** 20];
const SUBJECTS = ["Plan", "Re: Plan", "Fwd: Plan"];
const SETTINGS = { address: "assistant@example.net", authserv_id: "example.net" };
const PASS = "example.net; dmarc=pass header.from=example.org";

export default {
  "quotes and signatures in a mail": {
    pieces: [
      ...MARKERS,
      ...[
        "\n",
        "\n> ",
        "\n-- \n",
        "--",
        "-----",
        "_____",
        "\nFrom: ",
        "\nSent: ",
        "\nSubject: ",
        "\nOn ",
        " wrote:",
        ":",
      ],
      ...[
        "a@b.example",
        "<",
        ">",
        "@",
        " 1 May 2026 9:00",
        "Forwarded message",
        "/allow 1\n",
        "\nThanks,\n",
        "Sent from my ",
      ],
    ],
    samples: [
      "Ж\n\nOn 1 May 2026 at 9:00, A <a@b.example>\nwrote:\n> Ю\n\nЩ\n-- \nЖ",
      "Ж\n\n-----Original Message-----\nFrom: A <a@b.example>\nSent: 1 May 2026 9:00\nSubject: Plan\n\nЮ",
    ],
    // Only its first 256 KiB are examined.
    limit: 256 * KIB - 100,
    check(body, number) {
      const heading = { subject: SUBJECTS[number % 3], ancestors: [] };
      assertNoneLost(body, textOf(heading, body));
      const below = textOf(heading, `Look.\n---------- Forwarded message ---------\n${body}`);
      assert.equal(markersIn(below.replace(/^>.*/gm, "")), "", "forwarded words count as the sender's");
    },
  },
  "the HTML of a mail or a feed": {
    pieces: [
      ...MARKERS,
      ...[
        "<div>",
        "</div>",
        "<blockquote>",
        "<ul><li>",
        "<ol><li>",
        "<table><tr><td>",
        "<pre>",
        "<s>",
        "<p>",
        "<br>",
        "</b>",
      ],
      ...[
        '<a href="',
        '">',
        "<span ",
        'style="line-through"',
        "<img alt=",
        ";base64,",
        "&amp;",
        "&#",
        "<!--",
        "<",
        ">",
      ],
    ],
    limit: 2 * MIB,
    check: (html) => assert.match(htmlAsText(`Ж${html}`, "https://a.example/"), /^Ж/),
  },
  "the headers of a mail": {
    pieces: [
      ...[
        "\nFrom: ",
        "\nTo: ",
        "\nReferences: ",
        "\nSubject: ",
        "\nPrecedence: ",
        "\n ",
        "a@b.example",
        "<a@b.example>",
      ],
      ...[...'<>@+,;:"()', "=?utf-8?q?", "?="],
    ],
    samples: [
      'From: "A" <a@example.org>\nTo: assistant+x@example.net, b@example.org\nSubject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=',
    ],
    // Servers refuse or cut a longer header.
    limit: 100 * KIB,
    async check(headers) {
      const heading = await readHeading(Buffer.from(`Authentication-Results: ${PASS}\nTo: ${headers}\n\n`));
      assert.doesNotMatch(heading.subject, /\p{Cc}/u);
      const isToUs = heading.recipients.some((one) => one.startsWith("assistant"));
      if (!isToUs) assert.ok(whyDoubted({ ...heading, sender: "a@example.org" }, SETTINGS));
    },
  },
  "a server's report on a sender": {
    pieces: [
      ...'();"\\= ',
      "dmarc=pass",
      "dkim=pass",
      "header.from=example.org",
      "header.d=example.org",
      "example.net",
    ],
    samples: [PASS, `${PASS} (a "comment"); dkim=pass header.i=@example.org`],
    limit: 100 * KIB,
    check(forged) {
      const isBelieved = (...reports) => isAuthenticated("a@example.org", reports, "example.net");
      assert.equal(isBelieved(PASS, forged), true);
      assert.equal(isBelieved("example.net; spf=none", forged), false);
      // The server repeats the envelope's sender, whose name the forger chooses.
      const name = `"${forged.replace(/["\\]/g, "\\$&")}"@forger.example`;
      assert.equal(isBelieved(`example.net; spf=pass (sender ${name}) smtp.mailfrom=${name}`), false);
    },
  },
};
