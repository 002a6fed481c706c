import { useEffect, useRef, useState } from "preact/hooks";
import type { Replies } from "../../replies.ts";
import { linkTo, type PageAddress } from "../address.ts";
import { Markdown } from "../markdown.tsx";
import { Await, Badge, Empty, Fault, Loading, sentence, Time } from "../parts.tsx";
import { refresh, request, useReply, withQuery } from "../server.ts";
import { PAGE_ROWS, Row, ShowMore, Split } from "../split.tsx";
import { OpenQuestion } from "./question.tsx";

type Overview = Replies["overview"];

export function Chats({ address: { query }, overview }: { address: PageAddress; overview?: Overview }) {
  const [channel, conversation] = [query.get("channel"), query.get("chat")];
  const isChosen = channel !== null && conversation !== null;
  const chosen = isChosen ? `${channel} ${conversation}` : query.get("new");
  return (
    <Split chosen={chosen} back={linkTo("chats")} list={<ChatList chosen={chosen} />}>
      {isChosen ? (
        <Chat channel={channel} conversation={conversation} overview={overview} />
      ) : (
        <NewChat overview={overview} />
      )}
    </Split>
  );
}

function ChatList({ chosen }: { chosen: string | null }) {
  const [limit, setLimit] = useState(PAGE_ROWS);
  const reply = useReply<Replies["chats"]>(withQuery("chats", { limit }));
  return (
    <>
      <header class="bar">
        <h1>Chats</h1>
        <a class="button" href={linkTo("chats", { new: "" })}>
          New chat
        </a>
      </header>
      <Await reply={reply}>
        {({ chats, hasMore }) => (
          <>
            {chats.length === 0 && (
              <Empty title="No chat yet">Messages from every channel, and programs' runs, appear here.</Empty>
            )}
            <ul class="rows">
              {chats.map(({ channel, chat, title, agent, parent, updated }) => (
                <Row
                  key={`${channel} ${chat}`}
                  href={linkTo("chats", { channel, chat })}
                  isCurrent={chosen === `${channel} ${chat}`}
                  title={title || "(no text)"}
                >
                  <span>{agent}</span>
                  {parent && <Badge state="sub-agent" />}
                  {!channel.startsWith("@") && <Badge state="channel" label={channel} />}
                  <Time at={updated} />
                </Row>
              ))}
            </ul>
            {hasMore && <ShowMore limit={limit} setLimit={setLimit} />}
          </>
        )}
      </Await>
    </>
  );
}

function NewChat({ overview }: { overview?: Overview }) {
  const [picked, pick] = useState<string>();
  if (!overview) return <Loading />;
  const choices = [...(overview.hasChat ? [""] : []), ...overview.assistants];
  const assistant = picked ?? choices[0];
  if (assistant === undefined)
    return <Empty title="Nobody answers yet">Declare an assistant in bf.yaml, or create programs/chat/main.ts.</Empty>;
  return (
    <div class="chat">
      <header class="bar">
        <h2>New chat</h2>
        <label>
          With{" "}
          <select value={assistant} onChange={({ currentTarget }) => pick(currentTarget.value)}>
            {choices.map((name) => (
              <option key={name} value={name}>
                {name || "the chat program"}
              </option>
            ))}
          </select>
        </label>
      </header>
      <div class="messages">
        <Empty title="Write a message">The answer appears here, and waits for you if you close the page.</Empty>
      </div>
      <Composer assistant={assistant || undefined} />
    </div>
  );
}

function Chat({ channel, conversation, overview }: { channel: string; conversation: string; overview?: Overview }) {
  const reply = useReply<Replies["chat"]>(withQuery("chat", { channel, conversation }));
  return (
    <Await reply={reply}>
      {(chat) => (
        <div class="chat">
          <header class="bar">
            <h2>{chat.agent ?? channel}</h2>
            {chat.parent && <a href={linkTo("queue", { id: chat.parent })}>The run that asked</a>}
          </header>
          <Messages chat={chat} />
          {chat.canWrite ? (
            <Composer chat={conversation} assistant={overview?.assistants.find((name) => name === chat.agent)} />
          ) : (
            <p class="hint">To go on with this conversation, write on the channel “{channel}”.</p>
          )}
        </div>
      )}
    </Await>
  );
}

function Messages({ chat: { messages, unfinished, questions } }: { chat: Replies["chat"] }) {
  const log = useRef<HTMLDivElement>(null);
  // The log is laid out from its end, so 0 is the newest message.
  useEffect(() => void log.current?.scrollTo(0, 0), [messages.length, unfinished.length, questions.length]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which a keyboard must be able to do
    <div class="messages" ref={log} role="log" aria-label="Messages" tabIndex={0}>
      <div class="thread">
        {messages.map(({ seq, role, sender, time, text, job }) => (
          <article key={seq} class={`message ${role}`}>
            <div class="meta">
              <span>{sender}</span>
              <Time at={time} />
              {job && <a href={linkTo("queue", { id: job })}>Run</a>}
            </div>
            <Markdown text={text} />
          </article>
        ))}
        {questions.map((question) => (
          <OpenQuestion key={question.id} question={question} />
        ))}
        {unfinished.slice(0, questions.length > 0 ? 0 : 1).map(({ id, state, error }) => (
          <p key={id} class="progress">
            <Badge state={state} label={state === "running" ? "working" : state} />{" "}
            {error && state !== "running" && sentence(error)} <a href={linkTo("queue", { id })}>See the job</a>
          </p>
        ))}
      </div>
    </div>
  );
}

function Composer({ chat, assistant }: { chat?: string; assistant?: string }) {
  const [text, setText] = useState("");
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    const isJustOpened = field.current?.closest(".detail") === document.activeElement;
    // On a touch screen, the keyboard would cover what there is to read.
    if (isJustOpened && !matchMedia("(pointer: coarse)").matches) field.current?.focus();
  }, []);
  async function send(event: Event) {
    event.preventDefault();
    if (state.isBusy || text.trim() === "") return;
    setState({ isBusy: true });
    try {
      const sent = await request<{ channel: string; chat: string }>("chat", { text, chat, assistant });
      setText("");
      setState({});
      field.current?.focus();
      location.hash = linkTo("chats", { channel: sent.channel, chat: sent.chat });
      refresh();
    } catch (error) {
      setState({ error: error instanceof Error ? error.message : String(error) });
    }
  }
  const sendOnEnter = (event: KeyboardEvent) =>
    event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event);
  return (
    <form class="composer" onSubmit={send}>
      <Fault message={state.error} />
      <textarea
        ref={field}
        aria-label="Message"
        placeholder="Enter sends. Shift+Enter starts a new line."
        rows={2}
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
      <button type="submit" class="main">
        Send
      </button>
    </form>
  );
}
