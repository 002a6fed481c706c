import { buffer } from "node:stream/consumers";
import type { Needs } from "../../runtime/jobs/context.ts";
import { outsideFolders } from "../../search/outside.ts";
import { locateFor } from "../../search/paths.ts";
import { Failure } from "../../system/failure.ts";
import { imageTypeOf } from "../../system/images.ts";
import { openExactly, withPathInFailure } from "../../system/opened-file.ts";
import { isPdf } from "../../system/pdf.ts";
import { MIB } from "../../system/text.ts";
import { isImageName, isPdfName } from "../markdown/targets.ts";

const LARGEST = 20 * MIB;

/** An image or a PDF, from where `read` may look. */
export async function fileOfVault({ brain, config }: Needs<"brain" | "config">, ref: string) {
  const { root } = brain;
  const resolved = locateFor({ root, outside: outsideFolders(root, config().notes) }, ref);
  if (!resolved) throw new Failure(`there is no ${ref}`);
  // By its real name, so that a link cannot pass off another kind of file.
  const { file } = resolved;
  const content = isImageName(file) || isPdfName(file) ? await contentOf(file, ref) : undefined;
  const type = content && typeOf(file, content);
  if (!content || !type) throw new Failure(`${ref} is neither a PDF nor a PNG, JPEG, GIF, WebP or SVG image`);
  return { content, type };
}

function typeOf(file: string, content: Buffer): string | undefined {
  if (/\.svg$/i.test(file)) return "image/svg+xml";
  return imageTypeOf(content) ?? (isPdf(content) ? "application/pdf" : undefined);
}

function contentOf(file: string, ref: string): Promise<Buffer> {
  return withPathInFailure(ref, async () => {
    const opened = await openExactly(file);
    try {
      if (opened.size > LARGEST) throw new Failure(`${ref} is over the limit of 20 MiB`);
      return await buffer(opened.read());
    } finally {
      await opened.close();
    }
  });
}
