import { useOverview } from "../data/overview.ts";
import { token } from "../data/request.ts";
import { linkTo } from "../urls.ts";
import { counted, dollars } from "../words.ts";
import { VIEWS } from "./views.ts";

/** Down the side of a wide screen, and along the foot of a phone. */
export function Navigation({ current, needsYou }: { current: string; needsYou: number }) {
  const overview = useOverview();
  const today = overview?.spending?.today;
  return (
    <nav class="views" aria-label="Views">
      <p class="brand">
        <img src={`/icon.svg?token=${token}`} alt="" />
        <span>
          Brainframe <small>{overview?.name}</small>
        </span>
      </p>
      {VIEWS.map(({ name, label, Icon }) => (
        <a key={name} class="view" href={linkTo(name)} aria-current={name === current ? "page" : undefined}>
          <Icon />
          <span>{label}</span>
          {name === "inbox" && needsYou > 0 && (
            <span class="count">
              {needsYou}
              <span class="unseen"> need you</span>
            </span>
          )}
        </a>
      ))}
      {today && (
        <p class="spent">
          Today: {counted(today.runs, "run")}, {dollars(today.usd)}
        </p>
      )}
    </nav>
  );
}
