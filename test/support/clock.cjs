// Preloaded into `bf` by tests: shifts the wall clock by the milliseconds written in a file.
const { readFileSync } = require("node:fs");

const realNow = Date.now;
const offsetFile = process.env.TEST_CLOCK_FILE;

Date.now = () => realNow() + Number(readFileSync(offsetFile, "utf8"));
