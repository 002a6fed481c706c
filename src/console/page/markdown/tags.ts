import { linkTo } from "../urls.ts";

type Attributes = Record<string, string | number | undefined>;

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** `content` is HTML. Attributes that are undefined are left out. */
export function element(name: string, attributes: Attributes, content?: string): string {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const written = given.map(([key, value]) => ` ${key}="${escapeHtml(String(value))}"`).join("");
  return `<${name}${written}>${content === undefined ? "" : `${content}</${name}>`}`;
}

/** Its title tells where it really leads, whatever its words say. */
export function webLink(address: string, content: string): string {
  return element("a", { href: address, title: address, target: "_blank", rel: "noreferrer noopener" }, content);
}

export function tagLink(name: string): string {
  return element("a", { class: "md-tag", href: linkTo("notes", { q: `"${name}"` }) }, escapeHtml(`#${name}`));
}
