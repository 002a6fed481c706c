import { join } from "node:path";
import { fileURLToPath } from "node:url";

// Every chunk of the bundle sits directly in dist/.
export const packageRoot = fileURLToPath(new URL("..", import.meta.url));

export const bfScript = join(packageRoot, "dist", "bf.js");
