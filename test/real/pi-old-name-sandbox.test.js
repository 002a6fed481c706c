import { piSandbox } from "./support/pi-sandbox.js";

piSandbox("old-pi");
