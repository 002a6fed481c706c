import { agenda as plan } from "../../runtime/agenda.ts";
import { plural } from "../../system/text.ts";
import { DAY } from "../../system/time.ts";
import { openRuntime } from "../context.ts";
import { type GlobalOptions, localTime, paragraphs, print, table } from "../output.ts";

type Agenda = ReturnType<typeof plan>;

const SHOWN_OF_A_SCHEDULE = 7;

export function agenda(options: GlobalOptions & { from?: number; days: number }) {
  const { from = Date.now(), days } = options;
  print(options, plan(openRuntime(options), from, from + days * DAY), show);
}

function show({ runs, wakes, monthly, monthly_gated }: Agenda): string {
  const rows = [
    ...firstOfEach(runs).map((run) => [localTime(run.at), run.assistant, run.schedule, run.gated ? "gated" : ""]),
    ...wakes.map((wake) => [localTime(wake.due), wake.assistant, "(wake)"]),
  ];
  const gated =
    monthly_gated > 0 ? `, of which ${plural(monthly_gated, "starts", "start")} the harness only on events` : "";
  return paragraphs(
    table(rows.sort()) || "Nothing is scheduled.",
    monthly > 0 && `About ${plural(monthly, "scheduled run")} a month${gated}.`,
  );
}

/** A frequent schedule would otherwise bury the rest. */
function firstOfEach(runs: Agenda["runs"]): Agenda["runs"] {
  const counts = new Map<string, number>();
  return runs.filter(({ assistant, schedule }) => {
    const count = (counts.get(`${assistant} ${schedule}`) ?? 0) + 1;
    counts.set(`${assistant} ${schedule}`, count);
    return count <= SHOWN_OF_A_SCHEDULE;
  });
}
