import { piDriver } from "./pi.js";
import { sandboxContract } from "./sandbox-contract.js";

/** The sandbox under either of pi's names. */
export function piSandbox(component) {
  const driver = piDriver(component);
  const { turn } = driver;
  const read = (path) => turn.tool("read", { path });
  const write = (path, content) => turn.tool("write", { path, content });

  sandboxContract(driver, { read, write });
}
