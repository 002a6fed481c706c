import { askingContract } from "./support/asking-contract.js";
import { piDriver } from "./support/pi.js";

askingContract(piDriver("old-pi"));
