import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { requireComponent } from "../components.mjs";

const isolation = process.env.TEST_ISOLATION;

/** Fails unless run.mjs started the tests and, where it made namespaces, loopback is the only network. */
export function requireIsolation() {
  if (!isolation) throw new Error("Start these tests with `npm run test:real`, which isolates them.");
  if (isolation === "namespaces") expect(Object.keys(networkInterfaces())).toEqual(["lo"]);
}

/** Mounts a small disk on `folder` until the test ends. It can be filled to the last byte, and freed again. */
export function mountSmallDisk(folder) {
  if (isolation !== "namespaces") {
    throw new Error("This test needs a mount namespace: start it with `npm run test:real`, where `unshare` works.");
  }
  const megabytes = 128;
  const ballast = join(folder, "ballast");
  mkdirSync(folder, { recursive: true });
  execFileSync(requireComponent("mount"), ["-t", "tmpfs", "-o", `size=${megabytes}m`, "tmpfs", folder]);
  onTestFinished(() => execFileSync(requireComponent("umount"), ["--lazy", folder]));
  return {
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc((megabytes + 1) * 2 ** 20))).toThrow("ENOSPC"),
    free: () => rmSync(ballast),
  };
}
