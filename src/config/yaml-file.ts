import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { describe, Failure } from "../system/failure.ts";
import { MAX_DEPTH, nestsDeeperThan } from "../system/json.ts";
import { explainSyntax, STRAY_ALIAS } from "./yaml-syntax.ts";

// Naming the schema keeps 8:00 text even under a %YAML 1.1 directive.
const PARSE_OPTIONS = { schema: "core", merge: true, prettyErrors: false, logLevel: "error" } as const;

export const CURLY_QUOTES = 'is in curly quotes, which YAML takes for part of it; type " instead';

const JOINED_ITEM =
  "is indented further than the list item above it, so YAML joins the two into one; line up their dashes";

export type KeyPath = PropertyKey[];

/** Something wrong with a key. `message` names the cause and the remedy. */
export interface Finding {
  path: KeyPath;
  message: string;
  /** For a fault that has no key, such as bad syntax. */
  line?: number;
}

interface YamlFile {
  /** Undefined when there are findings. */
  value: unknown;
  findings: Finding[];
  /** Layout that is valid, but seldom meant. */
  warnings: Finding[];
  /** The line of a key, or of its nearest parent that is there. */
  lineOf(path: KeyPath): number;
}

/** A finding as `FILE:LINE: KEY: message`. */
export class InvalidSettings extends Failure {
  readonly line: number;
  /** What follows the file and the line. */
  readonly detail: string;

  constructor(name: string, file: YamlFile, { path, message, line = file.lineOf(path) }: Finding) {
    const detail = path.length > 0 ? `${path.join(".")}: ${message}` : message;
    super(`${name}:${line}: ${detail}`);
    this.line = line;
    this.detail = detail;
  }
}

/** Reads a settings file. A key with nothing after it counts as absent. */
export function parseYaml(text: string): YamlFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const tooDeep = { path: [], message: `nests more than ${MAX_DEPTH} deep` };
  const broken = (finding: Finding): YamlFile => ({
    value: undefined,
    findings: [finding],
    warnings: [],
    lineOf: () => 1,
  });
  try {
    const document = parseDocument(text, { ...PARSE_OPTIONS, lineCounter });
    const [error] = document.errors;
    if (error?.code === "RESOURCE_EXHAUSTION") return broken(tooDeep);
    if (error) {
      const line = lineAt(error.pos[0]);
      const message = explainSyntax(error, text.split("\n")[line - 1] ?? "", text.slice(error.pos[0]));
      return broken({ path: [], line, message });
    }
    const star = firstStrayAlias(document);
    if (star !== undefined) return broken({ path: [], line: lineAt(star), message: STRAY_ALIAS });
    const warnings = joinedItems(document, text).map((offset) => ({
      path: [],
      line: lineAt(offset),
      message: JOINED_ITEM,
    }));
    tidy(document);
    const value: unknown = document.toJS() ?? {};
    if (nestsDeeperThan(value, MAX_DEPTH)) return broken(tooDeep);
    return { value, findings: [], warnings, lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
  } catch (error) {
    return broken(error instanceof RangeError ? tooDeep : { path: [], message: describe(error) });
  }
}

/** Values in which a word processor has replaced the quotes or the hyphens. They are valid, but seldom meant. */
export function typesetValues(value: unknown, path: KeyPath = []): Finding[] {
  if (typeof value === "object" && value !== null) {
    const step = (key: string) => (Array.isArray(value) ? Number(key) : key);
    return Object.entries(value).flatMap(([key, inner]) => typesetValues(inner, [...path, step(key)]));
  }
  if (isInCurlyQuotes(value)) return [{ path, message: CURLY_QUOTES }];
  return /^[–—][a-z]/.test(String(value)) ? [{ path, message: "starts with a dash; for an option, type - or --" }] : [];
}

export function isInCurlyQuotes(value: unknown): boolean {
  return typeof value === "string" && /^[“”„‘].*[“”’]$/s.test(value);
}

/** The offset of a value such as `*.example.org`. */
function firstStrayAlias(document: Document): number | undefined {
  const anchors = new Set<string | undefined>();
  let offset: number | undefined;
  visit(document, {
    Value: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, { source, range }) {
      if (!anchors.has(source)) offset ??= range?.[0];
    },
  });
  return offset;
}

/** The offsets of lines that look like items of a list, but only continue the unquoted item above them. */
function joinedItems(document: Document, text: string): number[] {
  const offsets: number[] = [];
  visit(document, {
    Seq(_, { items }) {
      for (const { type, range } of items.filter(isScalar)) {
        if (type !== "PLAIN" || !range) continue;
        const [start, end] = range;
        for (const { index } of text.slice(start, end).matchAll(/\n[ \t]*-[ \t]/g)) offsets.push(start + index + 1);
      }
    },
  });
  return offsets;
}

function tidy(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
      keepHomeFolder(key, value);
      keepLongIds(key, value);
      // `{ timeout:5 }` is one key with no value node. It stays, to be reported as unknown.
      if (isScalar(value) && value.value === null) return visit.REMOVE;
      // In `[sleep, 1.50]` the argument is the text as typed, not a number.
      if (isScalar(key) && (key.value === "command" || key.value === "args") && isSeq(value)) {
        for (const item of value.items.filter(isScalar)) item.value = item.source ?? item.value;
      }
      return undefined;
    },
  });
}

/** YAML reads `~` as null, but for a folder it is the home folder. */
function keepHomeFolder(key: unknown, value: unknown): void {
  const name = isScalar(key) && key.value;
  const listed = (name === "read" || name === "write") && isSeq(value) ? value.items : [];
  for (const folder of name === "cwd" ? [value] : listed) {
    if (isScalar(folder) && folder.source === "~") folder.value = "~";
  }
}

/** Discord's ids have more digits than a number holds, so they stay as typed. */
function keepLongIds(key: unknown, value: unknown): void {
  if (!isScalar(key) || key.value !== "discord" || !isMap(value)) return;
  visit(value, {
    Scalar(_, scalar) {
      if (typeof scalar.value === "number" && scalar.value > Number.MAX_SAFE_INTEGER) scalar.value = scalar.source;
    },
  });
}

function offsetOf(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (isSeq(node) && typeof step === "number") {
    const item = node.items[step];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && isNode(pair.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}
