import type { Database } from "../system/sqlite.ts";

// Only this folder may import this file, and so only this folder can write SQL.

export const CONNECTION = Symbol("connection");

export function sql(holder: { readonly [CONNECTION]: Database }): Database {
  return holder[CONNECTION];
}
