import { emitKeypressEvents, type Key } from "node:readline";

// The alternate screen, with no cursor and no wrapping, so that a wide character cannot push the layout down.
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l";
const LEAVE = "\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface Screen {
  /** Rewrites the lines that differ from what is shown. */
  draw(lines: string[]): void;
  close(): void;
}

/** Takes over the terminal. It is given back on `close`, and when the process ends first. */
export function openScreen(on: { key(key: Key): void; resize(): void }): Screen {
  const { stdin, stdout } = process;
  let shown: string[] = [];
  const onKey = (_text: string, key: Key) => on.key(key);

  function onResize() {
    shown = [];
    on.resize();
  }

  function draw(lines: string[]) {
    const changes = lines.map((line, index) => (line === shown[index] ? "" : `\x1b[${index + 1};1H\x1b[2K${line}`));
    shown = lines;
    if (changes.some(Boolean)) stdout.write(changes.join(""));
  }

  function close() {
    process.off("exit", close);
    stdout.off("resize", onResize).write(LEAVE);
    stdin.off("keypress", onKey).setRawMode(false).pause();
  }

  emitKeypressEvents(stdin);
  // A terminal that has hung up refuses everything, which must not keep watch from ending in order.
  stdin.on("error", () => {});
  stdin.setRawMode(true).on("keypress", onKey).resume();
  stdout.on("resize", onResize).write(ENTER);
  process.on("exit", close);
  return { draw, close };
}
