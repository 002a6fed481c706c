import { test } from "vitest";
import { moreOutput } from "../compatibility/gather.js";
import { expectKept } from "../compatibility/released.js";

test("nothing in surface/more-output.txt is lost", () => expectKept("more-output", moreOutput));
