import { readFileSync } from "node:fs";
import { agent } from "brainframe";
import { z } from "zod";

export const classifier = agent("classifier", {
  prompt: "Say whether this review is praise or a complaint.",
  command: ["node", "stand-in.mjs"],
});

const schema = z.object({ kind: z.enum(["praise", "complaint"]) });

export async function main() {
  const reviews = readFileSync("reviews.txt", "utf8").split("\n").filter(Boolean);
  const runs = await Promise.all(reviews.map((review) => classifier(review, { schema, wait: true })));
  const complaints = reviews.filter((_, index) => runs[index].output().kind === "complaint");
  console.log([`${complaints.length} of ${reviews.length} reviews are complaints:`, ...complaints].join("\n- "));
}
