import { piSandbox } from "./support/pi-sandbox.js";

piSandbox("pi");
