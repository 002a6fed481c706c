import { createInterface, type Interface, type Key } from "node:readline";
import { SECOND } from "../../system/time.ts";
import { dim } from "../style.ts";
import { lastRows } from "./answer-preview.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const MARK_PASTES = "\x1b[?2004h";
const UNMARK_PASTES = "\x1b[?2004l";
// On a terminal that does not mark a paste, its lines still arrive together.
const PASTE_GAP_MS = 20;
const LONG_LINE = 2000;
/** Holds the spinner's words, and rounding. */
const ROWS_FOR_PROMPT = 3;

interface Listeners {
  onInterrupt(): void;
  /** Sees each message as it is sent, even while earlier ones wait. True keeps it from `messages`. */
  takeAtOnce(text: string): boolean;
}

/**
 * The bottom of a terminal chat: the message being typed, behind a prompt that doubles as the busy indicator and holds
 * the preview of an answer. Readline redraws a prompt, so nothing of either stays on the screen.
 */
export class MessageEditor {
  readonly #terminal: Interface;
  /** The finished lines of the message being typed. */
  readonly #lines: string[] = [];
  readonly #sent: string[] = [];
  readonly #listeners: Listeners;
  #sending: NodeJS.Timeout | undefined;
  #wake = () => {};
  #status = "";
  #preview = "";
  #awaited: string | undefined;
  #isPasting = false;
  #isClosed = false;

  constructor(signal: AbortSignal, listeners: Listeners) {
    this.#listeners = listeners;
    this.#terminal = createInterface({ input: process.stdin, output: process.stdout, historySize: 500, signal });
    this.#terminal.on("SIGINT", listeners.onInterrupt);
    this.#terminal.on("line", (line) => this.#addLine(line));
    this.#terminal.on("close", () => {
      this.#isClosed = true;
      if (this.#sending) this.#send();
      process.stdout.write(`${UNMARK_PASTES}${eraseFrom(this.#terminal.getCursorPos().rows)}`);
      this.#wake();
    });
    process.stdin.prependListener("keypress", (_, key: Key) => this.#beforeKey(key));
    process.stdout.write(MARK_PASTES);
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** Each message, until the person leaves. Those that are not yet asked for are kept. */
  async *messages(): AsyncGenerator<string> {
    while (!this.#isClosed || this.#sent.length > 0) {
      const text = this.#sent.shift();
      if (text === undefined) await this.#nextMessage();
      else yield text;
    }
  }

  /** Prints a paragraph above whatever is being typed. */
  show(paragraph: string): void {
    this.showLine(`${paragraph}\n`);
  }

  showLine(line: string): void {
    this.#drawBare();
    const rows = this.#isClosed ? 0 : this.#terminal.getCursorPos().rows;
    // Readline climbs those rows again when it redraws.
    process.stdout.write(`${eraseFrom(rows)}${line}\n${"\n".repeat(rows)}`);
    this.#draw();
  }

  /** Shows a text in place of the last one, from the spinner's next frame until the work ends. */
  preview(text: string): void {
    this.#preview = text;
  }

  /** While the work waits for the person, these words stand in place of the spinner and the preview. */
  waitFor(words: string | undefined): void {
    this.#awaited = words;
  }

  async whileBusy<T>(work: Promise<T>): Promise<T> {
    const start = performance.now();
    const timer = setInterval(() => {
      const ms = performance.now() - start;
      const frame = SPINNER[Math.floor(ms / FRAME_MS) % SPINNER.length];
      this.#status = dim(this.#awaited ? `${this.#awaited} ` : `${frame} working, ${Math.floor(ms / SECOND)} s `);
      this.#draw();
    }, FRAME_MS);
    return work.finally(() => {
      clearInterval(timer);
      this.#status = "";
      this.#preview = "";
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
    // The line stays on the screen, and should do so without the spinner and the preview.
    if (name === "return" || name === "enter") this.#drawBare();
  }

  #addLine(line: string): void {
    const isContinued = !this.#isPasting && line.endsWith("\\");
    this.#lines.push(isContinued ? line.slice(0, -1) : line);
    clearTimeout(this.#sending);
    this.#sending = this.#isPasting || isContinued ? undefined : setTimeout(() => this.#send(), PASTE_GAP_MS);
    this.#draw();
  }

  #send(): void {
    clearTimeout(this.#sending);
    this.#sending = undefined;
    const text = this.#lines.splice(0).join("\n").trimEnd();
    if (text && !this.#listeners.takeAtOnce(text)) this.#sent.push(text);
    this.#wake();
  }

  #drawBare(): void {
    if (this.#status || this.#preview) this.#draw("");
  }

  #previewRows(): string {
    const { columns, rows } = process.stdout;
    const typedRows = Math.floor((2 * this.#terminal.line.length) / columns);
    const shown = lastRows(this.#awaited ? "" : this.#preview, columns, rows - typedRows - ROWS_FOR_PROMPT);
    return shown.map((row) => `${row}\n`).join("");
  }

  #draw(status = this.#previewRows() + this.#status): void {
    if (this.#isClosed) return;
    const isContinuing = this.#lines.length > 0 && !this.#sending;
    this.#terminal.setPrompt(`${status}${isContinuing ? "… " : "> "}`);
    this.#terminal.prompt(true);
  }
}

/** Erases the cursor's row, that many above it, and all below. */
function eraseFrom(rows: number): string {
  return `${rows > 0 ? `\x1b[${rows}A` : ""}\r\x1b[J`;
}
