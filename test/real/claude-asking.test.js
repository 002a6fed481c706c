import { askingContract } from "./support/asking-contract.js";
import { claudeDriver } from "./support/claude.js";

askingContract(claudeDriver);
