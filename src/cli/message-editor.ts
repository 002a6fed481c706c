import { createInterface, type Interface, type Key } from "node:readline";
import { styleText } from "node:util";
import { printable } from "../system/text.ts";
import { SECOND } from "../system/time.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const MARK_PASTES = "\x1b[?2004h";
const UNMARK_PASTES = "\x1b[?2004l";
// On a terminal that does not mark a paste, its lines still arrive together.
const PASTE_GAP_MS = 20;
const LONG_LINE = 2000;

export const dim = (text: string) => (process.env.NO_COLOR ? printable(text) : styleText("dim", printable(text)));

/** The bottom of a terminal chat: the message being typed, behind a prompt that doubles as the busy indicator. */
export class MessageEditor {
  readonly #terminal: Interface;
  /** The finished lines of the message being typed. */
  readonly #lines: string[] = [];
  readonly #sent: string[] = [];
  #sending: NodeJS.Timeout | undefined;
  #wake = () => {};
  #status = "";
  #isPasting = false;
  #isClosed = false;

  constructor(signal: AbortSignal, onInterrupt: () => void) {
    this.#terminal = createInterface({ input: process.stdin, output: process.stdout, historySize: 500, signal });
    this.#terminal.on("SIGINT", onInterrupt);
    this.#terminal.on("line", (line) => this.#addLine(line));
    this.#terminal.on("close", () => {
      this.#isClosed = true;
      process.stdout.write(`${UNMARK_PASTES}\r\x1b[J`);
      this.#wake();
    });
    process.stdin.prependListener("keypress", (_, key: Key) => this.#beforeKey(key));
    process.stdout.write(MARK_PASTES);
  }

  /** Each message, until the person leaves. One that is sent during a run waits for its turn. */
  async *messages(): AsyncGenerator<string> {
    while (!this.#isClosed || this.#sent.length > 0) {
      const text = this.#sent.shift();
      if (text === undefined) await this.#nextMessage();
      else yield text;
    }
  }

  /** Prints a paragraph above whatever is being typed. */
  show(paragraph: string): void {
    const rows = this.#isClosed ? 0 : this.#terminal.getCursorPos().rows;
    const toPrompt = rows > 0 ? `\x1b[${rows}A` : "";
    // Readline climbs those rows again when it redraws.
    process.stdout.write(`${toPrompt}\r\x1b[J${paragraph}\n\n${"\n".repeat(rows)}`);
    this.#draw();
  }

  async whileBusy<T>(work: Promise<T>): Promise<T> {
    const start = performance.now();
    const timer = setInterval(() => {
      const ms = performance.now() - start;
      const frame = SPINNER[Math.floor(ms / FRAME_MS) % SPINNER.length];
      this.#status = dim(`${frame} working, ${Math.floor(ms / SECOND)} s `);
      this.#draw();
    }, FRAME_MS);
    return work.finally(() => {
      clearInterval(timer);
      this.#status = "";
      this.#draw();
    });
  }

  /** Drops the message being typed, and says whether there was one. */
  discard(): boolean {
    const hadText = this.#lines.splice(0).length > 0 || this.#terminal.line !== "";
    for (const name of ["e", "u"]) this.#terminal.write(null, { ctrl: true, name });
    this.#draw();
    return hadText;
  }

  close(): void {
    this.#terminal.close();
  }

  #nextMessage(): Promise<void> {
    this.#draw();
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #beforeKey({ name }: Key): void {
    // For keys that arrive together, readline turns this off and takes a shortcut that loses track of the cursor.
    // That is worth it only at the end of a long line.
    const { line, cursor } = this.#terminal;
    Object.assign(this.#terminal, { isCompletionEnabled: line.length < LONG_LINE || cursor < line.length });
    if (name === "paste-start" || name === "paste-end") this.#isPasting = name === "paste-start";
    // The line stays on the screen, and should do so without the spinner.
    if (name === "return" && this.#status) this.#draw("");
  }

  #addLine(line: string): void {
    const isContinued = !this.#isPasting && line.endsWith("\\");
    this.#lines.push(isContinued ? line.slice(0, -1) : line);
    clearTimeout(this.#sending);
    this.#sending = this.#isPasting || isContinued ? undefined : setTimeout(() => this.#send(), PASTE_GAP_MS);
    this.#draw();
  }

  #send(): void {
    this.#sending = undefined;
    const text = this.#lines.splice(0).join("\n").trimEnd();
    if (text) this.#sent.push(text);
    this.#wake();
  }

  #draw(status = this.#status): void {
    if (this.#isClosed) return;
    const isContinuing = this.#lines.length > 0 && !this.#sending;
    this.#terminal.setPrompt(`${status}${isContinuing ? "… " : "> "}`);
    this.#terminal.prompt(true);
  }
}
