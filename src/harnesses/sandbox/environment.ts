import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { searchPath } from "../../system/environment.ts";
import { anyContains, existing } from "./folders.ts";
import type { GitSetting } from "./git-config.ts";

const INHERITED = [
  /^(USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_[A-Z]+|NO_COLOR)$/,
  /^(PYENV_ROOT|PYENV_VERSION|RBENV_ROOT|NVM_DIR|VOLTA_HOME|ASDF_DATA_DIR|RUSTUP_HOME|JAVA_HOME|GOROOT)$/,
];

/** Home keeps its name, so that `~/code` means the same to every tool. What would be written there goes to `temp`. */
export function cleanEnvironment(readable: string[], temp: string, git: GitSetting[]): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.some((pattern) => pattern.test(name)));
  const path = existing(searchPath()).filter((folder) => anyContains(readable, folder));
  return {
    ...Object.fromEntries(inherited.map(([name, value = ""]) => [name, value])),
    PATH: [...new Set(path)].join(delimiter),
    HOME: homedir(),
    TMPDIR: temp,
    XDG_CACHE_HOME: join(temp, "cache"),
    npm_config_cache: join(temp, "cache/npm"),
    npm_config_update_notifier: "false",
    PIP_CACHE_DIR: join(temp, "cache/pip"),
    CARGO_HOME: join(temp, "cache/cargo"),
    GOPATH: join(temp, "cache/go"),
    ...gitVariables(git),
  };
}

/** The owner's own file may hold tokens, or ask for a signing key, so only the name and the address come along. */
function gitVariables(settings: GitSetting[]): Record<string, string> {
  const known = new Map(settings);
  const name = process.env.GIT_AUTHOR_NAME || known.get("user.name") || "Brainframe";
  const email = process.env.GIT_AUTHOR_EMAIL || known.get("user.email") || "bf@localhost";
  return {
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_AUTHOR_NAME: name,
    GIT_AUTHOR_EMAIL: email,
    GIT_COMMITTER_NAME: name,
    GIT_COMMITTER_EMAIL: email,
  };
}
