// Takes the README's picture of the console from `bf demo`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { launchBrowser } from "../test/real/support/browser.js";

const FILE = "docs/console.png";
const MOST_BYTES = 150_000;

async function addressFrom(output) {
  for await (const line of createInterface({ input: output })) {
    if (line.trim().startsWith("http://")) return line.trim();
  }
  throw new Error("the demo ended before it served the console");
}

async function photograph(address) {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, locale: "en-GB" });
    await page.goto(`${address}#queue`);
    await page.getByRole("link", { name: /uncertain/ }).click();
    await page.getByRole("button", { name: "Retry" }).waitFor();
    await page.getByRole("heading", { name: "Under way" }).waitFor({ state: "hidden" });
    return await page.screenshot();
  } finally {
    await browser.close();
  }
}

const demo = spawn(process.execPath, ["dist/bf.js", "demo", "--web"], { stdio: ["ignore", "pipe", "inherit"] });
const ended = once(demo, "exit");
try {
  const picture = await photograph(await addressFrom(demo.stdout));
  if (picture.length > MOST_BYTES) throw new Error(`the picture has ${picture.length} bytes, over ${MOST_BYTES}`);
  writeFileSync(FILE, picture);
  console.log(`${FILE}: ${picture.length} bytes`);
} finally {
  demo.kill("SIGINT");
  await ended;
}
