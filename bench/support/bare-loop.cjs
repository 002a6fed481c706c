// The same two spawns as a message costs, with no queue: node bare-loop.cjs COUNT HARNESS_JSON SEND_JSON
// As under one reactive worker, a send may overlap the next harness. It prints the milliseconds that it took.
const { spawn } = require("node:child_process");

const [count, harness, send] = process.argv.slice(2).map((arg) => JSON.parse(arg));

function run([program, ...args], input) {
  const child = spawn(program, args, { detached: true });
  const chunks = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  child.stdin.end(input);
  return new Promise((resolve) => child.on("close", () => resolve(Buffer.concat(chunks).toString())));
}

async function main() {
  const start = performance.now();
  let sending;
  for (let number = 0; number < count; number++) {
    const text = await run(harness, `Message ${number}`);
    await sending;
    sending = run(send, `${JSON.stringify({ id: `${number}`, text })}\n`);
  }
  await sending;
  console.log(performance.now() - start);
}

main();
