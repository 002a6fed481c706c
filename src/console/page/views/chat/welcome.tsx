import { MessageCircle } from "lucide-preact";
import { Empty } from "../../components/states.tsx";
import { useOverview } from "../../data/overview.ts";

export function Welcome() {
  const overview = useOverview();
  const isNobodyThere = overview && !overview.hasChat && overview.assistants.length === 0;
  return isNobodyThere ? (
    <Empty icon={MessageCircle} title="Nobody answers yet">
      Add an assistant to bf.yaml, or create programs/chat/main.ts.
    </Empty>
  ) : (
    <Empty icon={MessageCircle} title="What can I do for you?">
      The answer waits here if you close the page. Type / for the commands.
    </Empty>
  );
}
