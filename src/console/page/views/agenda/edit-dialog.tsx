import type { PlanDetail } from "../../../routes/plan-replies.ts";
import { post } from "../../components/action.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { announce } from "../../components/toast.tsx";
import { useDraft } from "../../data/draft.ts";
import { Field } from "./field.tsx";
import { RuleFields } from "./rule-fields.tsx";
import { formOf, type RuleForm, ruleOf } from "./rule-form.ts";

/** Holds only what was changed, so that the rest stays exactly as it is. */
interface Draft {
  words?: string;
  due?: string;
  form?: RuleForm;
}

/** `plan` is as it stood when the dialog opened. */
export function EditDialog({ plan, zone, onClose }: { plan: PlanDetail; zone: string; onClose(): void }) {
  const [draft, setDraft] = useDraft<Draft>(plan.path, {});
  const { words = plan.words, due = plan.next?.slice(0, 16) ?? "", form = plan.rule && formOf(plan.rule) } = draft;
  const change = (part: Draft) => setDraft({ ...draft, ...part });

  async function save(): Promise<void> {
    const rule = draft.form && ruleOf(draft.form);
    await post(`${plan.path}/edit`, { seen: plan.version, words: draft.words, due: draft.due, rule });
    setDraft(undefined);
    announce("Saved.");
  }

  return (
    <Dialog
      title={plan.isReminder ? "Edit the reminder" : "Edit the schedule"}
      action="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <label class="field">
        {plan.isReminder ? "What it says" : "What it is to do"}
        <textarea
          required
          rows={3}
          value={words}
          onInput={({ currentTarget }) => change({ words: currentTarget.value })}
        />
      </label>
      {form ? (
        <RuleFields form={form} onChange={(next) => change({ form: next })} />
      ) : (
        <Field label="When" type="datetime-local" value={due} onValue={(next) => change({ due: next })} />
      )}
      <p class="hint">
        Times are in {plan.rule?.timezone ?? zone}.
        {plan.block?.item && " If its last run has failed, saving cancels that run."}
      </p>
      {Object.keys(draft).length > 0 && (
        <button type="button" class="quiet" onClick={() => setDraft(undefined)}>
          Discard my changes
        </button>
      )}
    </Dialog>
  );
}
