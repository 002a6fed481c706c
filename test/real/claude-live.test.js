import { claudeDriver as driver } from "./support/claude.js";
import { liveContract } from "./support/live-contract.js";

liveContract(driver);
