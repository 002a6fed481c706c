/** The folders of src/, lowest row first. A folder imports only from itself and from lower rows. */
const rows = [
  ["system"],
  ["config"],
  ["queue", "records", "preferences", "schedules", "prompts"],
  ["programs", "channels", "harnesses", "search"],
  ["runtime"],
  ["console", "mcp", "sdk"],
  ["cli"],
];

const anyOf = (folders) => `^src/(${folders.join("|")})/`;

const layerRules = rows.flatMap((row, height) =>
  row.map((folder) => ({
    name: `${folder}-imports-only-lower-rows`,
    severity: "error",
    from: { path: anyOf([folder]) },
    to: { path: "^src/", pathNot: anyOf([folder, ...rows.slice(0, height).flat()]) },
  })),
);

module.exports = {
  forbidden: [
    ...layerRules,
    {
      name: "harnesses-start-processes-through-the-launcher",
      severity: "error",
      from: { path: "^src/harnesses/" },
      to: { path: "^(node:)?child_process$|^src/system/child\\.ts$" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    { name: "every-folder-has-a-row", severity: "error", from: {}, to: { path: "^src/", pathNot: anyOf(rows.flat()) } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
