// Preloaded into a measured process: its last line on stderr is its peak resident memory, in KiB.
process.on("exit", () => require("node:fs").writeSync(2, `\n${process.resourceUsage().maxRSS}`));
