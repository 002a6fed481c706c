// A surface is a list of lines. One may end in a note, "(optional)" or a type, which promises more than the bare line.

const bare = (line) => line.replace(/ \(\w+\)$/, "");

/** The released lines that today's surface no longer keeps. */
export function lost(released, today) {
  const kept = new Set([...today, ...today.map(bare)]);
  return released.filter((line) => !kept.has(line));
}

/** The path and type of every field of a JSON value. */
export function fieldLines(path, value) {
  if (value === null) return [path];
  if (Array.isArray(value)) return [`${path} (array)`, ...value.flatMap((item) => fieldLines(`${path}[]`, item))];
  if (typeof value !== "object") return [`${path} (${typeof value})`];
  return [`${path} (object)`, ...Object.entries(value).flatMap(([key, field]) => fieldLines(`${path}.${key}`, field))];
}

/** Every key, type and listed value that a JSON Schema accepts. */
export function schemaLines(path, schema, root = schema) {
  if (typeof schema !== "object") return [];
  const below = (step, inner) => schemaLines(`${path}${step}`, inner, root);
  if (schema.$ref) return below("", referredTo(schema.$ref, root));
  const keys = Object.entries(schema.properties ?? {}).flatMap(([key, inner]) => [
    `${path}.${key}${schema.required?.includes(key) ? "" : " (optional)"}`,
    ...below(`.${key}`, inner),
  ]);
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    ...keys,
    ...[schema.type ?? []].flat().map((type) => `${path} (${type})`),
    ...values.map((value) => `${path} = ${JSON.stringify(value)}`),
    ...[schema.anyOf, schema.oneOf, schema.allOf].flat().flatMap((inner) => below("", inner)),
    ...[schema.items, schema.prefixItems].flat().flatMap((inner) => below("[]", inner)),
    ...below(".*", schema.additionalProperties),
  ];
}

function referredTo(reference, root) {
  const [, ...steps] = reference.split("/");
  return steps.reduce((schema, step) => schema[step], root);
}
