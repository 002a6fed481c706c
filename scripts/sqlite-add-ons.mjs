// Before Node 24, SQLite is an add-on. Its package takes 29 MiB, most of it C source and binaries for Windows, so the
// build takes just the binaries that `bf` can need. src/system/sqlite-driver.ts loads them.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";

export const SQLITE_PACKAGE = "node_modules/@photostructure/sqlite";

const PREBUILDS = `${SQLITE_PACKAGE}/prebuilds`;
// As src/system/sqlite-driver.ts tells them apart.
const LIBC = existsSync("/etc/alpine-release") ? "musl" : "glibc";
const THIS_MACHINE = `${process.platform}-${process.arch}.${LIBC}.node`;

/** By file in dist/. This machine's binary is ready to load, and those for other machines are compressed. */
export function sqliteAddOns() {
  const platforms = readdirSync(PREBUILDS).filter((platform) => !platform.startsWith("win32"));
  const files = {};
  for (const platform of platforms) {
    for (const file of readdirSync(`${PREBUILDS}/${platform}`)) {
      const name = platform + file.slice(file.indexOf("."));
      const binary = readFileSync(`${PREBUILDS}/${platform}/${file}`);
      if (name === THIS_MACHINE) files[`sqlite/${name}`] = binary;
      else files[`sqlite/${name}.br`] = compress(binary);
    }
  }
  return files;
}

/** A higher quality takes many times as long, for 2% less. */
function compress(bytes) {
  return brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } });
}
