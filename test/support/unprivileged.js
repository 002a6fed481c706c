import { startProcess } from "./process.js";

// Root may write any file, unless it gives up that power.
const wrapper = process.getuid() === 0 ? ["/usr/bin/setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];

/** Starts `bf` so that file permissions bind it, whoever runs the tests. */
export function startUnprivileged(brain, args) {
  return startProcess([...wrapper, ...brain.command(args)], { cwd: brain.root, env: brain.env });
}
