import { render } from "preact";
import { useEffect } from "preact/hooks";
import type { Replies } from "../replies.ts";
import { linkTo, usePageAddress } from "./address.ts";
import { counted, dollars } from "./parts.tsx";
import { useConnection, useReply } from "./server.ts";
import { Agenda } from "./views/agenda.tsx";
import { Chats } from "./views/chats.tsx";
import { Preferences } from "./views/preferences.tsx";
import { Queue } from "./views/queue.tsx";
import { Search } from "./views/search.tsx";

const CHATS = { name: "chats", label: "Chats", View: Chats };
const VIEWS = [
  CHATS,
  { name: "queue", label: "Queue", View: Queue },
  { name: "agenda", label: "Agenda", View: Agenda },
  { name: "preferences", label: "Preferences", View: Preferences },
  { name: "search", label: "Search", View: Search },
];

const IS_DEMO = new URLSearchParams(location.search).has("demo");

function Page() {
  const address = usePageAddress();
  const isConnected = useConnection();
  const overview = useReply<Replies["overview"]>("overview").data;
  const current = VIEWS.find(({ name }) => name === address.view) ?? CHATS;
  const needsYou = Math.max(overview?.stuck ?? 0, overview?.attention.length ?? 0);
  useEffect(() => {
    document.title = `${needsYou > 0 ? `(${needsYou}) ` : ""}${current.label} · Brainframe`;
  }, [current, needsYou]);
  return (
    <>
      <nav aria-label="Views">
        <p class="brand">
          Brainframe <span>{overview?.name}</span>
        </p>
        {VIEWS.map(({ name, label }) => (
          <a key={name} href={linkTo(name)} aria-current={name === current.name ? "page" : undefined}>
            {label}
            {name === "queue" && needsYou > 0 && (
              <span class="count">
                {needsYou}
                <span class="unseen"> need you</span>
              </span>
            )}
          </a>
        ))}
        {overview?.spending && (
          <p class="spent">
            Today: {counted(overview.spending.today.runs, "run")}, {dollars(overview.spending.today.usd)}
          </p>
        )}
      </nav>
      <main>
        {IS_DEMO && <p class="notice">Demo: a stand-in answers, and earlier days' runs and cost are made up.</p>}
        {!isConnected && (
          <p class="offline" role="alert">
            Disconnected: bf watch is not answering. This page reconnects by itself.
          </p>
        )}
        <current.View address={address} overview={overview} />
      </main>
    </>
  );
}

render(<Page />, document.body);
