import type { Report } from "./driver.ts";

const OUTAGES = [
  { cause: "has no valid login (sign in to it again)", sign: /^40[13]\b|not logged in|\/login|no api key/i },
  { cause: "has spent its quota or met a rate limit", sign: /^(402|429)\b|credit balance|quota|usage limit/i },
  {
    cause: "cannot reach its model over the network",
    sign: /^\D.*connect|^connection (?:error|failed)|fetch failed|^request timed out/i,
  },
];

/** Names a model's error, given as its HTTP status, if any, and then its words. None of those words is passed on. */
export function modelFailure(error: string, mayHaveActed: boolean): Pick<Report, "failure" | "isOutage"> {
  const outage = OUTAGES.find(({ sign }) => sign.test(error));
  if (outage) return { failure: outage.cause, isOutage: !mayHaveActed };
  const status = /^\d{3}\b/.exec(error);
  return { failure: status ? `got the error ${status} from its model` : "reported an error in place of an answer" };
}
