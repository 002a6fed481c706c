import type { Thread } from "../../../routes/thread.ts";
import { Bar } from "../../components/page.tsx";
import { Await, Notice } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo, withQuery } from "../../urls.ts";
import { RenameChat } from "../chat-list/rename.tsx";
import type { SentFile } from "../files/draft-files.ts";
import { AnswererChoice, useAnswerer } from "./answerer.tsx";
import { Composer } from "./composer.tsx";
import { Messages } from "./messages.tsx";
import { draftOf, send } from "./outbox.ts";
import { LOCAL, type Place } from "./place.ts";
import { Tasks } from "./tasks.tsx";
import { Unsent } from "./unsent.tsx";
import { Welcome } from "./welcome.tsx";

interface Props {
  place: Place;
  /** The entry to open at. */
  at: string | null;
  isNew: boolean;
  onSend?(): void;
  /** Shows the newest messages in place of those around `at`. */
  leaveSought(): void;
}

export function Chat({ place, at, isNew, onSend, leaveSought }: Props) {
  const { channel, conversation: chat } = place;
  const reply = useReply<Thread>(isNew ? null : withQuery("thread", { ...place, at }));
  const thread = reply.data;
  const answerer = useAnswerer(chat, thread, isNew);
  const draft = isNew ? "new chat" : draftOf(chat);

  function submit(text: string, files: SentFile[]): void {
    send({ chat, assistant: answerer.assistant, text, files });
    onSend?.();
    if (at !== null) leaveSought();
  }

  return (
    <div class="chat">
      <Bar
        title={thread?.title || (isNew || thread ? "New chat" : "Chat")}
        about={thread && <About {...thread} channel={channel} />}
        back={linkTo("chats")}
      >
        {thread?.title && <RenameChat channel={channel} chat={chat} title={thread.title} />}
      </Bar>
      {isNew && <Welcome />}
      {!isNew && (
        <Messages
          place={place}
          start={thread?.start}
          at={at}
          leaveSought={leaveSought}
          unsent={(shown) => <Unsent chat={chat} draft={draft} shown={shown} />}
        >
          <Await reply={reply}>{() => null}</Await>
        </Messages>
      )}
      <div class="chat-foot">
        <Tasks tasks={thread?.tasks ?? []} />
        {channel === LOCAL && thread?.isAgentGone && (
          <Notice tone="doubt">
            This chat was with {thread.agent}, which is no longer in bf.yaml. Another will answer, and see what was
            said.
          </Notice>
        )}
        {channel === LOCAL ? (
          <Composer draft={draft} place={place} assistant={answerer.assistant} onSend={submit}>
            <AnswererChoice {...answerer} />
          </Composer>
        ) : (
          <p class="hint">This conversation is on {channel}. Write there to go on with it.</p>
        )}
      </div>
    </div>
  );
}

function About({ agent, parent, channel }: Thread & { channel: string }) {
  return (
    <>
      <span>{[agent && `with ${agent}`, channel !== LOCAL && `on ${channel}`].filter(Boolean).join(" ")}</span>
      {parent && <a href={linkTo("activity", { id: parent })}>The run that asked</a>}
    </>
  );
}
