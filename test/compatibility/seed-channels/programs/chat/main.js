import { agent } from "brainframe";

export const clerk = agent("clerk", { prompt: "{{input}}\n{{context}}", command: ["sh", "harness.sh"] });

export const handle = () => clerk;
