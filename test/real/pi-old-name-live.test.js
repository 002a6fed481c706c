import { coreLiveContract } from "./support/live-contract.js";
import { piDriver } from "./support/pi.js";
import { piLiveTests } from "./support/pi-live.js";
import { piSetupTests } from "./support/pi-setup.js";

const driver = piDriver("old-pi");

coreLiveContract(driver);
piLiveTests(driver);
piSetupTests(driver);
