import { isUtf8 } from "node:buffer";
import { Failure } from "../../system/failure.ts";
import { decodeDocument } from "../../system/text.ts";

/** What stands between a BEGIN and its END. It is parsed later, so that one bad event spoils no other. */
export interface Component {
  name: string;
  /** Its own lines, unfolded, without those of its children. */
  body: string;
  children: Component[];
  isClosed: boolean;
}

const BOUNDARY = /(?:^|\n)\uFEFF?(BEGIN|END):([\w-]+)[ \t]*(?=\n|$)/gi;

/** These stand directly in a calendar, so each ends whatever was left open before it. */
const TOP_LEVEL = new Set(["VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"]);

/** Real calendars nest four deep. Each END searches what is open, so that list must stay short. */
const DEEPEST = 16;
/** A last line that is a piece of the next calendar's first. */
const BEGINS_ANOTHER = /\n\uFEFF?B[EGIN:]*$/i;

const CUT_SHORT = { cause: "the calendar is cut short, with no END:VCALENDAR", remedy: "fetch or export it again" };

/** The calendars in an ICS file. Throws a Failure unless it is one, and whole. */
export function calendarsIn(bytes: Buffer): Component[] {
  const text = unfold(bytes).trim();
  if (!/^BEGIN:VCALENDAR/i.test(text)) throw new Failure(notACalendar(text));
  const calendars = splitComponents(text);
  const isWhole = calendars.length > 0 && calendars.every(({ name, isClosed }) => name === "VCALENDAR" && isClosed);
  if (!isWhole || BEGINS_ANOTHER.test(text)) throw new Failure(CUT_SHORT);
  return calendars;
}

function notACalendar(text: string): string {
  if (text === "") return "the calendar is empty, without even a BEGIN:VCALENDAR; check its address or file";
  const what = text.startsWith("<") ? "a web page, such as a login page, and not a calendar" : "not in ICS format";
  return `what was read is ${what}; give the calendar's ICS address or file`;
}

function unfold(bytes: Buffer): string {
  // Lines are folded by bytes, so a fold may fall inside a character.
  const mended = isUtf8(bytes) ? bytes : joinCharacters(bytes);
  const text = decodeDocument(mended).replace(/\n[ \t]/g, "");
  // Files that were joined may have lacked their last line end.
  return text.replace(/(\nEND:VCALENDAR)\uFEFF?BEGIN:/g, "$1\nBEGIN:");
}

function joinCharacters(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString("latin1").replace(/\r?\n[ \t](?=[\x80-\xbf])/g, ""), "latin1");
}

function splitComponents(text: string): Component[] {
  const file: Component = { name: "", body: "", children: [], isClosed: true };
  const open = [file];
  let position = 0;
  for (const { 0: line, 1: keyword = "", 2: word = "", index } of text.matchAll(BOUNDARY)) {
    const name = word.toUpperCase();
    (open.at(-1) ?? file).body += text.slice(position, index);
    position = index + line.length;
    if (keyword.toUpperCase() === "BEGIN") begin(open, name);
    else end(open, name);
  }
  return file.children;
}

function begin(open: Component[], name: string): void {
  if (name === "VCALENDAR") open.splice(1);
  if (TOP_LEVEL.has(name)) open.splice(2);
  open.splice(DEEPEST);
  const component = { name, body: "", children: [], isClosed: false };
  open.at(-1)?.children.push(component);
  open.push(component);
}

function end(open: Component[], name: string): void {
  const depth = open.findLastIndex((component) => component.name === name);
  const [component] = depth === -1 ? [] : open.splice(depth);
  if (component) component.isClosed = true;
}
