import { askingContract } from "./support/asking-contract.js";
import { codexDriver } from "./support/codex.js";

askingContract(codexDriver);
