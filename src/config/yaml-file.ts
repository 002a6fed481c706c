import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type YAMLError } from "yaml";
import type * as z from "zod";
import { describe } from "../system/failure.ts";
import { MAX_DEPTH, nestsDeeperThan } from "../system/json.ts";
import { suggest } from "../system/suggest.ts";

// Naming the schema keeps 8:00 text even under a %YAML 1.1 directive.
const PARSE_OPTIONS = { schema: "core", merge: true, prettyErrors: false, logLevel: "error" } as const;

export type KeyPath = PropertyKey[];

/** Something wrong with a key. `message` names the cause and the remedy. */
export interface Finding {
  path: KeyPath;
  message: string;
  /** For a fault that has no key, such as bad syntax. */
  line?: number;
}

export interface YamlFile {
  /** Undefined when there are findings. */
  value: unknown;
  findings: Finding[];
  /** The line of a key, or of its nearest parent that is there. */
  lineOf(path: KeyPath): number;
}

/** Reads a settings file. A key with nothing after it counts as absent. */
export function parseYaml(text: string): YamlFile {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const tooDeep = { path: [], message: `nests more than ${MAX_DEPTH} deep` };
  const broken = (finding: Finding): YamlFile => ({ value: undefined, findings: [finding], lineOf: () => 1 });
  try {
    const document = parseDocument(text, { ...PARSE_OPTIONS, lineCounter });
    const [error] = document.errors;
    if (error?.code === "RESOURCE_EXHAUSTION") return broken(tooDeep);
    if (error) return broken({ path: [], line: lineAt(error.pos[0]), message: syntaxFault(error) });
    tidy(document);
    const value: unknown = document.toJS() ?? {};
    if (nestsDeeperThan(value, MAX_DEPTH)) return broken(tooDeep);
    return { value, findings: [], lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
  } catch (error) {
    return broken(error instanceof RangeError ? tooDeep : { path: [], message: describe(error) });
  }
}

function syntaxFault({ code, message }: YAMLError): string {
  return code === "MULTIPLE_DOCS" ? "must hold one document; remove this ---" : `is not valid YAML: ${message}`;
}

function tidy(document: Document): void {
  visit(document, {
    Pair(_, { key, value }) {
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

function offsetOf(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (isSeq(node) && typeof step === "number") {
    const item = node.items[step];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  return pair && isNode(pair.key) ? (offsetOf(pair.value, rest) ?? pair.key.range?.[0]) : undefined;
}

/** Checks settings against their schema, in words for the person who wrote them. */
export function checkSettings<T>(schema: z.ZodType<T>, value: unknown): { settings?: T; findings: Finding[] } {
  const result = schema.safeParse(value, { error: explain });
  if (result.success) return { settings: result.data, findings: [] };
  // A misspelt key also leaves a required one missing; the misspelling is the cause, so it comes first.
  const isUnknownKey = (issue: z.core.$ZodIssue) => Number(issue.code === "unrecognized_keys");
  const issues = result.error.issues.toSorted((a, b) => isUnknownKey(b) - isUnknownKey(a));
  return { findings: issues.flatMap(toFindings) };
}

function toFindings(issue: z.core.$ZodIssue): Finding[] {
  const { path, message } = issue;
  if (issue.code === "invalid_key") return [{ path, message: `the name ${issue.issues[0]?.message}` }];
  if (issue.code !== "unrecognized_keys") return [{ path, message }];
  const remedies = message.split("\n");
  return issue.keys.map((key, index) => ({ path: [...path, key], message: remedies[index] ?? "unknown key" }));
}

const typeNames: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of names to settings",
};

function explain(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is required; add it" : `must be ${typeNames[issue.expected]}`;
    case "invalid_value": {
      const choices = issue.values.map(String);
      if (choices.length === 1) return `${issue.input === undefined ? "is required, and " : ""}must be ${choices[0]}`;
      return `is not a known value; ${suggest(String(issue.input), choices)}`;
    }
    case "too_small":
      return issue.origin === "number" ? `must be at least ${issue.minimum}` : "must not be empty";
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return "has the wrong form";
  }
}
