// The address of the Bot API. The real one is https://api.telegram.org/bot followed by your token.
const api = process.env.BOT_API ?? "http://127.0.0.1:8081";

/** Calls a method of the Bot API, and gives its result. */
export async function telegram(method, parameters) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(`${api}/${method}`, { method: "POST", headers, body: JSON.stringify(parameters) });
  const { ok, result, description } = await response.json();
  if (!ok) throw new Error(`${method} failed: ${description}`);
  return result;
}
