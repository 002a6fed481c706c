import { openSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { createInterface } from "node:readline";

/** One end of a named pipe that carries lines. It is opened both ways, so it outlives any number of writers. */
export function openPipe(path) {
  const fd = openSync(path, "r+");
  let lines;
  return {
    write: (value) => writeSync(fd, `${value}\n`),
    async nextLine() {
      lines ??= createInterface({ input: new Socket({ fd, writable: false }).unref() })[Symbol.asyncIterator]();
      return (await lines.next()).value;
    },
  };
}
