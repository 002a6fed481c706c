// Where a link in a note or an answer leads, when that is not the web.

/** A view of the console, as in `#activity?id=1`. */
export const OWN_LINK = /^#(?:chats|inbox|activity|agenda|memory|notes)(?:\?\S*)?$/;

const HAS_SCHEME_OR_HOST = /^\s*(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i;

/** What a Markdown link names in a vault, as a wikilink would write it. Undefined for any other address. */
export function targetOf(address: string): string | undefined {
  if (address === "" || HAS_SCHEME_OR_HOST.test(address)) return undefined;
  try {
    return decodeURIComponent(address);
  } catch {
    // The percent sign is part of the name.
    return address;
  }
}

/** Splits `Boiler#History`. The name is empty in a link within a note, and the section in a link to a whole one. */
export function splitTarget(target: string): { name: string; section: string } {
  const [name = "", ...sections] = target.split("#").map((part) => part.trim());
  return { name, section: sections.filter(Boolean).join("#") };
}

export function isImageName(name: string): boolean {
  return /\.(?:png|jpe?g|gif|webp|svg)$/i.test(name);
}

export function isPdfName(name: string): boolean {
  return /\.pdf$/i.test(name);
}
