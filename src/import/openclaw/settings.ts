import fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { Failure } from "../../system/failure.ts";
import { listFolder } from "../../system/files.ts";
import { isObject } from "../../system/json.ts";
import { expandHome } from "../../system/paths.ts";
import { type Home, parseJson5 } from "../home.ts";
import { at, type Fields, fieldsOf, listOf, mapValues, substituted, textOf, variablesIn } from "../values.ts";

const NAMES = ["openclaw", "clawdbot", "moltbot"];
const USUAL_HOME = /(?:^|\/)\.(?:openclaw|clawdbot|moltbot)(?:-[\w-]+)?(?:\/|$)(.*)/;
const DEEPEST_INCLUDE = 10;

export interface Source {
  home: Home;
  settings: Fields;
  variables: NodeJS.Dict<string>;
  /** The variables that a setting names as `${NAME}`. */
  referred: string[];
}

export function defaultHome(): string {
  const { OPENCLAW_STATE_DIR: named, OPENCLAW_PROFILE: profile } = process.env;
  if (named) return expandHome(named);
  if (profile && profile !== "default") return join(homedir(), `.openclaw-${profile}`);
  const usual = NAMES.map((name) => join(homedir(), `.${name}`)).find((folder) => fs.existsSync(folder));
  if (usual) return usual;
  const profiles = listFolder(homedir()).filter((name) => name.startsWith(".openclaw-"));
  if (profiles.length > 1) throw new Failure(`there are several homes; name one of ~/${profiles.join(", ~/")}`);
  return join(homedir(), profiles[0] ?? ".openclaw");
}

export function readSource(home: Home): Source {
  const present = home.list(home.path);
  const name = NAMES.map((one) => `${one}.json`).find((one) => present.includes(one));
  if (!name && !present.includes("workspace")) {
    throw new Failure(`${home.path} has no openclaw.json and no workspace; name OpenClaw's home, such as ~/.openclaw`);
  }
  const written = name ? fieldsOf(readJson5(home, join(home.path, name), [])) : {};
  const inline = Object.entries({ ...fieldsOf(written.env), ...fieldsOf(at(written, "env", "vars")) });
  const variables = {
    ...Object.fromEntries(inline.map(([key, value]) => [key, textOf(value)])),
    ...home.variables(join(home.path, ".env")),
  };
  const settings = fieldsOf(substituted(written, (key) => variable(variables, key)));
  return { home, variables, settings, referred: variablesIn(written) };
}

/** The home's own value comes first, since this shell need not be the one that ran OpenClaw. */
export function variable(variables: Source["variables"], name: string): string | undefined {
  return textOf(variables[name]) ?? textOf(process.env[name]);
}

function readJson5(home: Home, file: string, above: string[]): unknown {
  if (above.includes(file) || above.length > DEEPEST_INCLUDE)
    throw new Failure("includes itself, or is over 10 includes deep");
  const text = home.text(file);
  if (text === undefined) throw new Failure(`${home.nameOf(file)} cannot be read; see that it is a file in the home`);
  const include = (path: unknown) => {
    const included = resolve(dirname(file), String(path));
    return home.attempt("file", home.nameOf(included), () => readJson5(home, included, [...above, file]));
  };
  return withIncludes(parseJson5(text, home.nameOf(file)), include);
}

function withIncludes(value: unknown, include: (path: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((one) => withIncludes(one, include));
  if (!isObject(value)) return value;
  const { $include, ...rest } = value;
  const own = mapValues(rest, (one) => withIncludes(one, include));
  if ($include === undefined) return own;
  return [...listOf($include).map(include), ...(Object.keys(own).length > 0 ? [own] : [])].reduce(merged, undefined);
}

function merged(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  if (!isObject(base) || !isObject(over)) return over ?? base;
  return { ...base, ...mapValues(over, (one, key) => merged(at(base, key), one)) };
}

/** The folder that `~` stood for: the one above a home that has its usual name. */
export function userFolder({ path }: Home): string {
  return USUAL_HOME.test(basename(path)) ? dirname(path) : homedir();
}

/** Where a path in the settings leads. In a home that was copied here, `~/.openclaw/x` is the copy's own `x`. */
export function namedPath(home: Home, given: string): string {
  const literal = resolve(
    home.path,
    given.replace(/^~(?=\/|$)/, () => userFolder(home)),
  );
  const [, rest] = USUAL_HOME.exec(given) ?? [];
  const isInPlace = USUAL_HOME.test(basename(home.path)) && literal.startsWith(`${dirname(home.path)}/.`);
  const isLiteral = rest === undefined || (isInPlace && fs.existsSync(literal));
  return home.admit(isLiteral ? literal : join(home.path, rest));
}
