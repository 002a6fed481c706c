// Asks the compiler whether every program that fitted a release's types fits today's.
//
// Each released declaration is compared on its own, while the names in it stand for today's types, as they do in a
// program. So an addition to one type cannot make another fail.
import fs from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { scratchFolder } from "../support/brain.js";

// An import would first scan all of this large file for its exports.
const ts = createRequire(import.meta.url)("typescript");

/** What only a program makes. Today's type may accept more. */
const GIVEN = ["AgentOptions", "CallOptions", "SendOptions", "TypedSchema", "JsonSchema", "Route", "McpServer"];
/** What only Brainframe makes. Today's type may promise more. A type in neither list must fit both ways. */
const RECEIVED = [
  "Agent",
  "Run",
  "RunState",
  "Delivery",
  "Message",
  "Decision",
  "Turn",
  "ToolCall",
  "ToolResult",
  "TurnError",
];

const HELPERS = `
type Fits<From extends To, To> = From;
// A method's parameters are compared loosely, and a function's strictly.
type AsFunction<Method> = Method extends (...args: infer Args) => infer Result ? (...args: Args) => Result : never;
// Fitting alone misses the loss of an optional member or parameter.
type Members<Type, Depth extends 0[] = []> = Depth["length"] extends 3 ? never
  : Type extends (...args: infer Args) => unknown ? \`(\${keyof Args & \`\${number}\`})\`
  : Type extends unknown[] | string | number | boolean | null | undefined ? never
  : { [Key in keyof Type & string]: \`.\${Key}\` | \`.\${Key}\${Members<Type[Key], [...Depth, 0]>}\` }[keyof Type & string];
`;

const OPTIONS = {
  strict: true,
  module: ts.ModuleKind.NodeNext,
  target: ts.ScriptTarget.ES2023,
  lib: ["lib.es2023.d.ts"],
  types: [],
  skipDefaultLibCheck: true,
};

/** For each text of a later index.d.mts, the compiler's complaints, each led by the name that it is about. */
export function typeBreaks(released, laterOnes) {
  const folder = scratchFolder();
  const checks = laterOnes.map((later, index) => {
    const file = join(folder, `check-${index}.d.mts`);
    fs.writeFileSync(join(folder, `later-${index}.d.mts`), later);
    fs.writeFileSync(file, comparison(released, `./later-${index}.mjs`));
    return file;
  });
  const program = ts.createProgram(checks, OPTIONS);
  return checks.map((file) => ts.getPreEmitDiagnostics(program, program.getSourceFile(file)).map(describe));
}

function describe({ file, start, messageText }) {
  const line = file?.text.split("\n")[file.getLineAndCharacterOfPosition(start).line];
  const about = / \/\/ about (\S+)$/.exec(line)?.[1] ?? basename(file?.fileName ?? "");
  return `${about}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
}

function comparison(released, laterModule) {
  const source = ts.createSourceFile("released.d.mts", released, ts.ScriptTarget.Latest);
  const exported = source.statements.filter((node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export);
  const imports = exported.map(({ name }) => `import { ${name.text} } from "${laterModule}"; // about ${name.text}`);
  const checks = exported.flatMap((node) =>
    pairsOf(node).map(
      ([from, to], index) => `type ${node.name.text}${index} = Fits<${from}, ${to}>; // about ${node.name.text}`,
    ),
  );
  return [...imports, renamed(source, exported), HELPERS, ...checks].join("\n");
}

/** The release's text, with `Released` before each exported name, and its methods written as functions. */
function renamed(source, exported) {
  const edits = exported.map(({ name }) => ({ at: name.getStart(source), text: "Released" }));
  (function visit(node) {
    if (ts.isMethodSignature(node))
      edits.push({ at: node.name.end, text: ": " }, { at: node.type.pos - 1, cut: 1, text: " =>" });
    ts.forEachChild(node, visit);
  })(source);
  edits.sort((a, b) => b.at - a.at);
  return edits.reduce((all, { at, cut = 0, text }) => all.slice(0, at) + text + all.slice(at + cut), source.text);
}

/** Pairs of types, of which the first must fit the second. */
function pairsOf(node) {
  const name = node.name.text;
  if (name === "Hooks") return hookPairs(node);
  const isValue = ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node);
  const prefix = isValue ? "typeof " : "";
  return (isValue ? [""] : typeArguments(node)).flatMap((suffix) => {
    const [released, later] = [`${prefix}Released${name}${suffix}`, `${prefix}${name}${suffix}`];
    return [
      [`Members<${released}>`, `Members<${later}>`],
      ...(isValue || RECEIVED.includes(name) ? [] : [[released, later]]),
      ...(GIVEN.includes(name) ? [] : [[later, released]]),
    ];
  });
}

function typeArguments({ typeParameters }) {
  if (!typeParameters) return [""];
  const given = `<${typeParameters.map((_, index) => `"argument ${index}"`)}>`;
  return typeParameters.every((parameter) => parameter.default) ? [given, ""] : [given];
}

/** A program writes one hook at a time, so a new hook is an addition. */
function hookPairs({ members }) {
  const paths = members.flatMap((file) =>
    file.type.members.map((hook) => `["${file.name.text}"]["${hook.name.text}"]`),
  );
  return paths.flatMap((path) => [
    [`ReleasedHooks${path}`, `AsFunction<Hooks${path}>`],
    [`Members<Awaited<ReturnType<ReleasedHooks${path}>>>`, `Members<Awaited<ReturnType<Hooks${path}>>>`],
  ]);
}
