import { isMap, isScalar, isSeq, parseDocument } from "yaml";
import { KIB } from "../../system/text.ts";
import { isWikilink } from "../markdown/wikilinks.ts";

const LARGEST = 64 * KIB;
const EMPTY = /^(null|~|)$/;

export interface Property {
  name: string;
  /** As they were written. A list has several. */
  values: string[];
}

/** What frontmatter says. Undefined when it is not YAML of names and values. */
export function propertiesOf(frontmatter: string): Property[] | undefined {
  if (frontmatter.length > LARGEST) return undefined;
  // With this schema, 007 and 1.10 stay what they are.
  const { contents, errors } = parseDocument(frontmatter, { schema: "failsafe", uniqueKeys: false });
  if (errors.length > 0) return undefined;
  if (contents === null) return [];
  if (!isMap(contents)) return undefined;

  function written(node: { range: number[] } | null): string {
    return isScalar(node) ? String(node.value) : frontmatter.slice(node?.range[0] ?? 0, node?.range[1] ?? 0).trim();
  }
  return contents.items.map(({ key, value }) => {
    // To YAML, a wikilink without quotes is a list in a list.
    const isList = isSeq(value) && !isWikilink(written(value));
    const values = (isList ? value.items : [value]).map(written);
    return { name: written(key), values: values.filter((one) => !EMPTY.test(one)) };
  });
}
