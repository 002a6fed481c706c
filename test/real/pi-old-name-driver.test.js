import { piContract } from "./support/pi-contract.js";

piContract("old-pi");
