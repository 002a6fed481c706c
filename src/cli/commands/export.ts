import { warningsOf, withIndexedBrain } from "../../search/indexed-brain.ts";
import { exportScope } from "../../search/listings.ts";
import { parseScope } from "../../search/scope.ts";
import { type GlobalOptions, say } from "../output.ts";
import { reading } from "../reader.ts";

export async function exportItems(options: GlobalOptions & { scope?: string }) {
  await reading(options, (reader) =>
    withIndexedBrain(reader, (brain) => {
      const scope = parseScope(brain, options.scope);
      for (const batch of exportScope(brain, scope)) {
        say(batch.map((item) => JSON.stringify(item)).join("\n"));
      }
      // A gate may take any warning for missing evidence, so it gets only those about its scope.
      return { warnings: warningsOf(brain.omissions, scope.path) };
    }),
  );
}
