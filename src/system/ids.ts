// Loaded at first use, since `bf search` needs none of it and it takes milliseconds.
const crypto = () => process.getBuiltinModule("node:crypto");

export function newUuid(): string {
  return crypto().randomUUID();
}

export function newId(): string {
  return newUuid().replaceAll("-", "");
}

export function sha256(content: string | Uint8Array): string {
  return crypto().hash("sha256", content);
}
