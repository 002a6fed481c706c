// Stands in for an agent CLI: it reads the prompt and prints a structured reply. No model is involved.
import { readFileSync } from "node:fs";

const prompt = readFileSync(0, "utf8");
const message = /^Message: (.*)$/m.exec(prompt)[1];

console.log(JSON.stringify({ say: `(stand-in) A model would now answer "${message}"`, wake: null }));
