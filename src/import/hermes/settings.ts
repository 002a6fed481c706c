import { homedir } from "node:os";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { Failure } from "../../system/failure.ts";
import { expandHome } from "../../system/paths.ts";
import type { Home } from "../home.ts";
import { type Fields, fieldsOf, substituted, textOf, variablesIn } from "../values.ts";

const SIGNS = ["config.yaml", "SOUL.md", "memories"];

export interface Source {
  home: Home;
  /** The active profile's. */
  folder: string;
  settings: Fields;
  variables: NodeJS.Dict<string>;
  /** The variables that a setting or another variable names. */
  referred: string[];
}

export function defaultHome(): string {
  return expandHome(process.env.HERMES_HOME || join(homedir(), ".hermes"));
}

export function readSource(home: Home): Source {
  const folder = activeProfile(home);
  const present = home.list(folder);
  if (!SIGNS.some((name) => present.includes(name))) {
    throw new Failure(`${folder} has none of ${SIGNS.join(", ")}; name Hermes's home, such as ~/.hermes`);
  }
  const written = parseSettings(home.text(join(folder, "config.yaml")) ?? "");
  const variables = home.variables(join(folder, ".env"));
  const filled = (value: unknown) => fieldsOf(substituted(value, (name) => textOf(variables[name])));
  const referred = variablesIn([written, variables]);
  return { home, folder, referred, settings: filled(written), variables: filled(variables) as Source["variables"] };
}

/** Earlier releases saved some variables at the top of config.yaml. */
export function variable({ variables, settings }: Source, name: string): string | undefined {
  return textOf(variables[name]) ?? textOf(settings[name]);
}

function activeProfile(home: Home): string {
  const active = textOf(home.text(join(home.path, "active_profile"))) ?? "default";
  const profiles = home.list(join(home.path, "profiles")).filter((name) => !name.startsWith("."));
  for (const name of profiles.filter((one) => one !== active)) {
    home.leaveOut("assistant", `profiles/${name}`, "is not the active profile; import that folder into another brain");
  }
  if (active === "default") return home.path;
  if (!profiles.includes(active))
    throw new Failure("active_profile names no folder in profiles/; correct or remove it");
  if (home.list(home.path).some((name) => SIGNS.includes(name))) {
    const remedy = "remove active_profile from a copy of the home, and import that into another brain";
    home.leaveOut("assistant", "the default profile", `is not the active one; ${remedy}`);
  }
  return join(home.path, "profiles", active);
}

/** As Python reads it. A Discord id is too long for a number. */
function parseSettings(text: string): Fields {
  const document = parseDocument(text, { version: "1.1", intAsBigInt: true, uniqueKeys: false, logLevel: "error" });
  const [error] = document.errors;
  if (error)
    throw new Failure(`config.yaml is not valid YAML (line ${error.linePos?.[0].line}); fix it, and import again`);
  return fieldsOf(document.toJS());
}
