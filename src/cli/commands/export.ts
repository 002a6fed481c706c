import { withLibrary } from "../../search/library.ts";
import { exportScope } from "../../search/listings.ts";
import { parseScope } from "../../search/scope.ts";
import { type GlobalOptions, say } from "../output.ts";
import { reading } from "../reader.ts";

export async function exportItems(options: GlobalOptions & { scope?: string }) {
  await reading(options, (reader) =>
    withLibrary(reader, (library) => {
      for (const batch of exportScope(library, parseScope(library, options.scope))) {
        say(batch.map((item) => JSON.stringify(item)).join("\n"));
      }
      return { warnings: library.warnings };
    }),
  );
}
