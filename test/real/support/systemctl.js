import { once } from "node:events";
import { createServer } from "node:http";
import { afterTest } from "../../support/cleanup.js";
import { install } from "../../support/one-assistant.js";
import { requireComponent } from "../components.mjs";

/** In place of systemd, the test itself starts and stops watch. The calls are listed in ~/systemctl. */
export async function installSystemctl(brain) {
  let watch;
  const server = createServer(async ({ url }, response) => {
    if (url === "/restart" || url === "/disable") {
      await watch?.stop();
      watch = url === "/restart" ? await brain.watch() : undefined;
    }
    response.end(watch ? "active" : "inactive");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterTest(() => server.close());
  const tellServer = `exec ${requireComponent("curl")} -sS http://127.0.0.1:${server.address().port}/"$2"`;
  install(brain, "systemctl", `echo "$@" >>"$HOME/systemctl"\n${tellServer}`);
}
