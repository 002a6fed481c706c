import { withQuery } from "../urls.ts";

export const token = new URLSearchParams(location.search).get("token") ?? "";

/** Watch gave no answer, so a request may or may not have had its effect. */
export class Unreachable extends Error {
  constructor() {
    super("bf watch is not answering");
  }
}

export class WrongToken extends Error {}

/** What a tunnel answers when watch is down. */
const GATEWAY_FAULTS = [502, 503, 504];

/** With a body, it is a POST. */
export async function request<Reply>(path: string, body?: object): Promise<Reply> {
  const { status, text } = await exchange(path, body).catch(() => {
    throw new Unreachable();
  });
  if (status === 200) return JSON.parse(text);
  if (GATEWAY_FAULTS.includes(status)) throw new Unreachable();
  if (status === 401) throw new WrongToken(text);
  throw new Error(text.startsWith("{") ? JSON.parse(text).error : text);
}

async function exchange(path: string, body: object | undefined) {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, { headers: { Authorization: `Bearer ${token}` }, ...sending });
  return { status: response.status, text: await response.text() };
}

/** For an image, a download or a socket, which can send no header. */
export const addressOf = (path: string) => withQuery(`/api/${path}`, { token });
