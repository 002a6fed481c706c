import type { Commands } from "../../../routes/chat.ts";
import { useReply } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";

type Command = Commands["commands"][number];

/** The commands that start as the text does, while that is a slash and a part of a word. */
export function useCommands(text: string, to: { chat: string; assistant?: string }): Command[] {
  const isCommand = /^\/\w*$/.test(text);
  const { data } = useReply<Commands>(isCommand ? withQuery("commands", to) : null, { isLive: false });
  return data?.commands.filter(({ name }) => `/${name}`.startsWith(text.toLowerCase())) ?? [];
}

/** The first command that the text is only the start of. */
export function completionOf(text: string, commands: Command[]): string | undefined {
  const start = text.toLowerCase();
  const names = commands.map(({ name }) => `/${name}`);
  return text === "" || names.includes(start) ? undefined : names.find((name) => name.startsWith(start));
}

export function CommandList({ commands, onChoose }: { commands: Command[]; onChoose(text: string): void }) {
  if (commands.length === 0) return null;
  return (
    <ul class="commands" aria-label="Commands">
      {commands.map(({ name, usage, help }) => (
        <li key={usage}>
          <button type="button" class="quiet" onClick={() => onChoose(`/${name} `)}>
            <strong>/{usage}</strong> <span>{help}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
