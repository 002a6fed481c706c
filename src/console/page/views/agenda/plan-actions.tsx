import { Pencil, Trash2, Zap } from "lucide-preact";
import { useState } from "preact/hooks";
import type { PlanDetail } from "../../../routes/plan-replies.ts";
import type { StartedRun } from "../../../routes/plans.ts";
import { go, replaceAddress } from "../../address.ts";
import { Action } from "../../components/action.tsx";
import { linkTo } from "../../urls.ts";
import { EditDialog } from "./edit-dialog.tsx";
import { titleOf } from "./plan-words.ts";
import { ScheduleActions } from "./schedule-actions.tsx";

interface Props {
  plan: PlanDetail;
  zone: string;
  back: string;
}

export function PlanActions({ plan, zone, back }: Props) {
  const { kind, path, version: seen } = plan;
  const [edited, setEdited] = useState<PlanDetail>();
  return (
    <div class="actions">
      {kind === "program" && (
        <a class="button" href={linkTo("agenda", { tab: "programs" })}>
          Start or stop it in Programs
        </a>
      )}
      {(kind === "saved" || kind === "declared") && <ScheduleActions plan={plan} />}
      {kind === "wake" && !plan.block && (
        <Action<StartedRun>
          path={`${path}/run`}
          body={{ seen }}
          label="Run now"
          icon={Zap}
          onDone={({ item }) => go(linkTo("activity", { id: item }))}
        />
      )}
      {(kind === "saved" || kind === "reminder") && (
        <button type="button" onClick={() => setEdited(plan)}>
          <Pencil />
          Edit
        </button>
      )}
      {edited && <EditDialog plan={edited} zone={zone} onClose={() => setEdited(undefined)} />}
      {plan.key === null && (
        <Action
          // Closes an open confirmation when the plan changes meanwhile.
          key={seen}
          path={`${path}/drop`}
          body={{ seen }}
          label="Drop"
          icon={Trash2}
          look="danger"
          confirm={{ title: `Drop “${titleOf(plan)}”?`, text: "It is gone for good." }}
          done="Dropped."
          onDone={() => replaceAddress(back)}
        />
      )}
    </div>
  );
}
