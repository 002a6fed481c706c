// Large libraries that few commands need get a file each under dist/vendor/, so the others never read them.

const LIBRARIES = [
  "html-to-text",
  "imapflow",
  "nodemailer",
  "postal-mime",
  "@slack/socket-mode",
  "@slack/web-api",
  "undici",
  "marked",
  "entities",
  "tldts",
  "grammy",
  "@discordjs",
  "@modelcontextprotocol/sdk",
  "@agentclientprotocol/sdk",
  "@hpcc-js/wasm-zstd",
  "@orama/stemmers",
  "tar",
  "temporal-polyfill",
  "@cfworker/json-schema",
  "croner",
  "cronstrue",
  "hono",
  "@hono/node-server",
  "ical.js",
  "tsdav",
  "feedsmith",
  "encoding-sniffer",
  "json5",
  "bullmq",
  "ioredis",
  "ws",
];

/** These go into the file of a library that imports them too. */
const BUNDLED_WITH = { ioredis: "bullmq" };

const fileOf = (library) => `vendor/${library.replace("@", "").replace("/", "-")}.cjs`;

/** An esbuild plugin that redirects imports of those libraries, and afterwards the entry of each library's file. */
export function vendoring() {
  const imported = new Map();
  const plugin = {
    name: "vendor",
    setup(build) {
      build.onResolve({ filter: /^\.\/vendor\// }, () => ({ external: true }));
      build.onResolve({ filter: /^[@a-z]/ }, ({ path }) => {
        const listed = LIBRARIES.find((name) => path === name || path.startsWith(`${name}/`));
        if (!listed) return undefined;
        const library = BUNDLED_WITH[listed] ?? listed;
        imported.set(library, new Set(imported.get(library)).add(path));
        return { path, namespace: "vendor", pluginData: library };
      });
      build.onLoad({ filter: /./, namespace: "vendor" }, ({ path, pluginData: library }) => ({
        contents: `module.exports = require("./${fileOf(library)}")["${path}"];`,
      }));
    },
  };
  const entryOf = (paths) => [...paths].sort().map((path) => `exports["${path}"] = require("${path}");`);
  const entries = () => [...imported].map(([library, paths]) => [fileOf(library), entryOf(paths).join("\n")]);
  return { plugin, entries };
}
