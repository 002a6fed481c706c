// `Bash(PATTERN)` and `HostBash(PATTERN)`. A model writes the command, so each check takes time in step with its length.

/** Strings in which a shell expands nothing. */
const QUOTED = /'[^']*'|"[^"$`\\]*"/g;

/** What a shell would run, substitute or redirect, and a quote that is left open. */
const SPECIAL = /[;&|<>(){}$`\\#'"\p{Cc}]/u;

/** At the end of a pattern, it also stands for no further word. */
const ANY_ARGUMENTS = /[ :]\*$/;

const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;

/** Quotes, a shell's own wildcards and `..` could each turn `./scripts/*` into any program. */
const LEADS_ELSEWHERE = /['"*?[]|\.\./;

/** Whether it is one command, with no operator, substitution or redirection. */
export function isSimpleCommand(command: string): boolean {
  return !SPECIAL.test(command.replace(QUOTED, ""));
}

/** For `tools`: whether a command is shown to match. `*` stands for any text, but does not choose another program. */
export function matchesCommand(pattern: string, command: string): boolean {
  if (!isSimpleCommand(command)) return false;
  const stem = pattern.replace(ANY_ARGUMENTS, "");
  const text = withoutOuterSpaces(command);
  const isMatch = matchesText(stem, text) || (stem !== pattern && matchesText(`${stem} *`, text));
  return isMatch && startsSameProgram(stem, text);
}

/** For `ask`: whether a pattern's words stand in a command in their order, as in `cd app && git -C . push`. */
export function mentionsCommand(pattern: string, command: string): boolean {
  const words = unquoted(pattern.replace(ANY_ARGUMENTS, "")).split(/[\s*]+/);
  return holdsInOrder(unquoted(command), words);
}

/** How much of a pattern is spelled out. */
export function fixedLengthOf(pattern: string): number {
  return pattern.replace(ANY_ARGUMENTS, "").replaceAll("*", "").length;
}

/** To a shell, any other kind of space is part of a word. */
export function withoutOuterSpaces(command: string): string {
  let end = command.length;
  while (command[end - 1] === " ") end--;
  return command.slice(0, end).replace(/^ +/, "");
}

function matchesText(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (text.length < first.length + last.length || !text.startsWith(first) || !text.endsWith(last)) return false;
  return holdsInOrder(text.slice(first.length, text.length - last.length), middle);
}

function holdsInOrder(text: string, parts: string[]): boolean {
  let from = 0;
  return parts.every((part) => {
    const found = text.indexOf(part, from);
    from = found + part.length;
    return found >= 0;
  });
}

/** As text, `git=1 rm x` matches `git*`, and `CI=1 rm x npm test` matches `CI=* npm test`. Both would run `rm`. */
function startsSameProgram(pattern: string, command: string): boolean {
  const [wanted, given] = [wordsUpToProgram(pattern), wordsUpToProgram(command)];
  if (wanted[0] === "*") return true;
  if (wanted.length !== given.length) return false;
  if (!wanted.every((word, index) => matchesText(word, given[index] ?? ""))) return false;
  const wildcard = wanted.at(-1)?.indexOf("*") ?? -1;
  return wildcard < 0 || !LEADS_ELSEWHERE.test(given.at(-1)?.slice(wildcard) ?? "");
}

/** The variables that a command sets, and then its program. */
function wordsUpToProgram(command: string): string[] {
  const masked = command.replace(QUOTED, (quoted) => quoted.replaceAll(" ", "\0"));
  const words = masked.split(" ").filter(Boolean);
  const program = words.findIndex((word) => !ASSIGNMENT.test(word));
  return program < 0 ? words : words.slice(0, program + 1);
}

/** A shell joins the pieces of `p'u'$"s"\h`, and two lines that a backslash parts. */
function unquoted(text: string): string {
  return text.replaceAll("\\\n", "").replace(/\$?['"]|\\/g, "");
}
