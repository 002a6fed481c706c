import { codexDriver } from "./support/codex.js";
import { codexContract } from "./support/codex-contract.js";

codexContract({ ...codexDriver, live: true });
