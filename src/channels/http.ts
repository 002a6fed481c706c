/** The `fetch` of every channel. */
export function httpFetch(url: string | URL, request?: RequestInit): Promise<Response> {
  return fetch(url, request);
}
