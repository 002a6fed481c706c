const TAGS = ["b", "i", "u", "s", "a", "code", "pre", "blockquote"];
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };

/** The text that Telegram would show, or undefined where it would refuse the markup. */
export function parseHtml(html) {
  const open = [];
  const isSound = [...html.matchAll(/<(\/?)([\w-]*)(?: (?:href|class)="[^"<>]*")?(>?)/g)].every(
    ([, end, tag, shut]) => {
      if (!shut || !TAGS.includes(tag)) return false;
      if (end) return open.pop() === tag;
      return !(tag === "blockquote" && open.includes(tag)) && open.push(tag);
    },
  );
  if (!isSound || open.length > 0) return undefined;
  return html.replace(/<[^>]*>/g, "").replace(/&(lt|gt|amp|quot);/g, (_, name) => ENTITIES[name]);
}
