import { createHash, randomUUID } from "node:crypto";

export function newId(): string {
  return randomUUID().replaceAll("-", "");
}

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}
