import { isObject } from "../system/json.ts";
import { configJsonSchema } from "./schema.ts";
import type { KeyPath } from "./yaml-file.ts";

// A key of bf.yaml is more often indented wrongly than invented, so its error says where it goes.

const ANY_NAME = "NAME";
const MOST_NAMED = 3;

/** The keys that lead to a block, with `ANY_NAME` for the name of an entry. */
type Place = string[];

interface KnownKey {
  place: Place;
  key: string;
}

let knownKeys: KnownKey[] | undefined;

/** The nearest places that take the last key of `path`, in words. Undefined if its own place does, or none. */
export function placeOfKey(path: KeyPath): string | undefined {
  knownKeys ??= [...keysIn(configJsonSchema(), [])];
  const steps = path.filter((step) => typeof step === "string");
  const [parent, typed] = [steps.slice(0, -1), steps.at(-1)];
  const known = knownKeys.map((one) => ({ ...one, distance: distanceBetween(one.place, parent) }));
  // The singular of a key that belongs here is a slip of the pen.
  if (known.some(({ key, distance }) => distance === 0 && (key === typed || key === `${typed}s`))) return undefined;
  const matches = known.filter(({ key }) => key === typed);
  const least = Math.min(...matches.map(({ distance }) => distance));
  const nearest = matches.filter(({ distance }) => distance === least).slice(0, MOST_NAMED);
  return nearest.map(({ place }) => inWords(place)).join(" or ") || undefined;
}

function* keysIn(schema: unknown, place: Place): Generator<KnownKey> {
  if (!isObject(schema)) return;
  const { properties, additionalProperties, items, anyOf } = schema;
  for (const [key, inner] of Object.entries(isObject(properties) ? properties : {})) {
    yield { place, key };
    yield* keysIn(inner, [...place, key]);
  }
  yield* keysIn(additionalProperties, [...place, ANY_NAME]);
  for (const form of [items, anyOf].flat()) yield* keysIn(form, place);
}

/** How many levels lie between two blocks. */
function distanceBetween(place: Place, parent: string[]): number {
  const firstOther = place.findIndex(
    (step, index) => index >= parent.length || (step !== ANY_NAME && step !== parent[index]),
  );
  const shared = firstOther < 0 ? place.length : firstOther;
  return place.length + parent.length - 2 * shared;
}

function inWords(place: Place): string {
  return place.length === 0 ? "at the top level, without an indent" : `under ${place.join(".")}`;
}
