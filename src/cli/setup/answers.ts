import type { Answers, Question } from "../../channels/setup.ts";
import { describe, Failure, UsageFailure } from "../../system/failure.ts";
import { isObject } from "../../system/json.ts";
import { ask, Stopped } from "../ask.ts";
import { readStdin } from "../stdin.ts";
import { tell } from "./messages.ts";

export interface Sources {
  /** A flag's value. */
  given(flag: string): string | true | undefined;
  /** What the channel or sensor is set to now, if it is there already. */
  existing: Answers;
  /** Whether an empty answer gives up, by throwing `Skipped`. Otherwise the question is repeated. */
  isSkippable?: boolean;
}

export class Skipped extends Error {}

export const flagOf = (key: string) => `--${key.replaceAll("_", "-")}`;

/** Takes each answer from its flag, and else from the terminal. Without one, each secret is a line of standard input. */
export async function collectAnswers(questions: Question[], sources: Sources): Promise<Answers> {
  const answers: Record<string, string | undefined> = {};
  let lines: string[] | undefined;
  const nextLine = async () => {
    lines ??= (await readStdin()).split(/[\r\n]+/).filter((line) => line.trim());
    return lines.shift()?.trim();
  };
  for (const question of questions) {
    if (question.skip?.(answers)) continue;
    const answer = question.secret
      ? await secretFor(question, sources, nextLine)
      : await settingFor(question, sources, answers);
    if (answer) answers[question.key] = answer;
  }
  return answers;
}

async function settingFor(question: Question, sources: Sources, earlier: Answers) {
  const { key, label, optional, suggest } = question;
  const given = sources.given(flagOf(key));
  if (typeof given === "string" && given.trim()) return given.trim();
  const suggestion = sources.existing[key] ?? suggest?.(earlier);
  if (optional) return suggestion;
  const answer = process.stdin.isTTY ? await askUntilAnswered(question, sources, suggestion) : suggestion;
  if (!answer) throw new UsageFailure(`${label} is missing; give it with ${flagOf(key)}`);
  return answer;
}

async function secretFor(question: Question, sources: Sources, nextLine: () => Promise<string | undefined>) {
  const { key, label, optional } = question;
  const flag = flagOf(`${key}_env`);
  const variable = sources.given(flag);
  if (typeof variable === "string") {
    const value = process.env[variable]?.trim();
    // The name is not repeated, in case it is the secret itself.
    if (!value) throw new Failure(`the variable that ${flag} names is not set; export it, and give only its name`);
    return value;
  }
  if (optional && !sources.existing[key] && !sources.given(flagOf(`with_${key}`))) return undefined;
  const answer = process.stdin.isTTY ? await askUntilAnswered(question, sources) : await nextLine();
  if (!answer) throw new UsageFailure(`${label} is missing; give it on standard input, or with ${flag} VARIABLE`);
  return answer;
}

async function askUntilAnswered(question: Question, sources: Sources, suggestion?: string): Promise<string> {
  const { label, help, secret } = question;
  if (help) tell(`${help}\n`);
  const hint = secret ? " (hidden)" : suggestion ? ` [${suggestion}]` : "";
  for (;;) {
    const answer = (await ask(`Enter ${label}${hint}: `, { isHidden: secret })) || suggestion;
    if (answer) return answer;
    if (sources.isSkippable) throw new Skipped();
  }
}

/** Settings, keyed like the questions: `imap.host` is `imap_host`. */
export function asAnswers(settings: object): Answers {
  const flatten = (block: object, prefix: string): [string, string][] =>
    Object.entries(block).flatMap(([key, value]) =>
      isObject(value) ? flatten(value, `${prefix}${key}_`) : [[prefix + key, String(value)]],
    );
  return Object.fromEntries(flatten(settings, ""));
}

export async function hidingSecrets<T>(
  { questions }: { questions: Question[] },
  answers: Answers,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Stopped) throw error;
    const secrets = questions.flatMap(({ key, secret }) => (secret && answers[key]) || []);
    throw new Failure(secrets.reduce((text, secret) => text.replaceAll(secret, "…"), describe(error)));
  }
}
