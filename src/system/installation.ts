import { dirname, join } from "node:path";

// Every bundle sits directly in dist/.
export const packageRoot = dirname(dirname(import.meta.filename));

export const bfScript = join(packageRoot, "dist", "bf.js");
