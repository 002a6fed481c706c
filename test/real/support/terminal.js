import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { until } from "../../support/wait.js";
import { requireComponent } from "../components.mjs";

/** Runs `bf` on a real terminal, in a tmux server of the test's own. When it ends, the screen says "ended CODE". */
export function openTerminal(brain, args, { columns = 80, rows = 24 } = {}) {
  const server = ["-u", "-f", "/dev/null", "-S", join(brain.scratch, "tmux")];
  const env = { ...brain.env, LANG: "C.UTF-8", SHELL: "/bin/sh" };
  const tmux = (...words) =>
    spawnSync(requireComponent("tmux"), [...server, ...words], { cwd: brain.root, env, encoding: "utf8" }).stdout;
  const thenStay = 'trap : INT; "$@"; echo "ended $?"; cat';
  tmux("new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "sh", "-c", thenStay, "sh", ...brain.command(args));
  const shell = Number(tmux("display-message", "-p", "#{pane_pid}"));
  onTestFinished(() => {
    tmux("kill-server");
    return until(
      () => !spawnSync("ps", ["-o", "stat=", "-s", `${shell}`], { encoding: "utf8" }).stdout.match(/^[^Z\n]/m),
    );
  });

  const screen = () => tmux("capture-pane", "-p");
  return {
    screen,
    /** The screen with all that has scrolled off it. */
    transcript: () => tmux("capture-pane", "-p", "-S", "-"),
    /** Keys by their tmux names, such as "Down" or "C-c". Anything else is typed as it is. */
    press: (...keys) => tmux("send-keys", ...keys),
    resize: (width, height) => tmux("resize-window", "-x", `${width}`, "-y", `${height}`),
    shows: (pattern) => vi.waitFor(() => expect(screen()).toMatch(pattern), { timeout: 20_000, interval: 30 }),
  };
}
