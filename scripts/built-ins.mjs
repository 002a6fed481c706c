// Milliseconds that every command would otherwise spend on Node's own modules before it does any work.

const STAND_INS = {
  // esbuild copies all of a module's members anew for each file that imports it.
  "node:fs": 'export default require("node:fs");',
  // The bundle is handed a `require` already, and this module brings the whole ES module loader with it.
  "node:module": "export const createRequire = () => require;",
  // Commander wants this only for subcommands that are programs of their own, and it loads all of Node's networking.
  "node:child_process": "module.exports = {};",
};

export const lightBuiltIns = {
  name: "light-built-ins",
  setup(build) {
    const standIn = (path) => ({ path, namespace: "built-in" });
    build.onResolve({ filter: /^node:fs$/ }, ({ path, kind }) =>
      kind === "import-statement" ? standIn(path) : undefined,
    );
    build.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes("/commander/") ? standIn(path) : undefined,
    );
    build.onResolve({ filter: /^node:module$/ }, ({ path, importer }) =>
      importer.endsWith("/src/system/sqlite-driver.ts") ? standIn(path) : undefined,
    );
    build.onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({ contents: STAND_INS[path] }));
  },
};
