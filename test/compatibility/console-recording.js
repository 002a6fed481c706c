import { fieldLines } from "./lines.js";

/** `ask` notes the status and fields of a reply under its request, in which a word in capitals stands for one of `ids`. */
export function recording({ call, get }, ids = {}) {
  const lines = [];
  async function ask(request, body) {
    const [method, path] = request.split(" ");
    const address = path.replace(/[A-Z]{4,}/g, (word) => encodeURIComponent(ids[word]));
    const isJson = body !== undefined && !Buffer.isBuffer(body);
    const { status, headers, text } = await call(method, address, { body: isJson ? JSON.stringify(body) : body });
    const label = isJson ? `${request} {${Object.keys(body)}}` : request;
    const reply = headers["content-type"].includes("json") ? JSON.parse(text) : text;
    lines.push(`${label} = ${status}`, ...fieldLines(`${label} $`, reply));
    return reply;
  }
  return { ask, get, ids, lines };
}
