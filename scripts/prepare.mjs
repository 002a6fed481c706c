// npm runs this to pack the package or to install it from Git, where it may not have installed the build's tools.
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) await import("./install.mjs");
await import("./build.mjs");
