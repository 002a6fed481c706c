import { ArrowDown } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ThreadPart } from "../../../routes/thread.ts";
import type { Children } from "../../components/children.ts";
import { MoreButton } from "../../components/more-button.tsx";
import { Await } from "../../components/states.tsx";
import { useReply } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";
import { Entry } from "./entry.tsx";
import type { Place } from "./place.ts";
import { forgetPlace, useReadingPlace } from "./reading-place.ts";

interface Props extends Children {
  place: Place;
  /** Where the first part to show starts, once that is known. */
  start: number | undefined;
  at: string | null;
  leaveSought(): void;
  /** Follows the newest part, whose messages' ids it is given. */
  unsent(shown: (string | null)[]): ComponentChildren;
}

/** Where each part that the reader has opened starts, by chat. They stay put while new messages come. */
const opened = new Map<string, number[]>();

const nameOf = ({ channel, conversation }: Place, at: string | null) => `${channel} ${conversation} ${at}`;

function useStarts(name: string, start: number | undefined) {
  const [, redraw] = useState({});
  if (!opened.has(name) && start !== undefined) opened.set(name, [start]);
  const starts = opened.get(name) ?? [];
  function open(position: number, kept = starts): void {
    const all = [...new Set([...kept, position])].sort((a, b) => a - b);
    opened.set(name, all);
    redraw({});
  }
  return { starts, open };
}

/** A chat's history, in parts that are loaded as the reader asks for them. */
export function Messages({ place, start, at, leaveSought, unsent, children }: Props) {
  const name = nameOf(place, at);
  const { starts, open } = useStarts(name, start);
  const { scroller, content, onScroll, isAtEnd, toEnd, holdPlace } = useReadingPlace(name, at);
  function openPart(position: number): void {
    holdPlace();
    open(position);
  }
  /** A reader who follows the end has no use for the older parts, which each change would load again. */
  const goOn = (position: number) => open(position, isAtEnd ? starts.slice(-1) : starts);
  /** What is shown around a message that was searched for may end long before the chat does. */
  function toNewest(): void {
    forgetPlace(nameOf(place, null));
    leaveSought();
  }
  return (
    <div class="messages">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
      <div class="scrolls" ref={scroller} onScroll={onScroll} tabIndex={0}>
        <div class="thread" ref={content} role="log" aria-label="Messages">
          {children}
          {starts.map((from, index) => (
            <Part
              key={from}
              {...{ place, from, at, unsent, goOn }}
              before={starts[index + 1]}
              isFirst={index === 0}
              open={openPart}
            />
          ))}
          {starts.length === 0 && unsent([])}
        </div>
      </div>
      {!isAtEnd && (
        <button type="button" class="to-end" aria-label="Go to the end" onClick={at === null ? toEnd : toNewest}>
          <ArrowDown />
        </button>
      )}
    </div>
  );
}

interface PartProps extends Pick<Props, "place" | "at" | "unsent"> {
  from: number;
  before: number | undefined;
  isFirst: boolean;
  open(position: number): void;
  /** Opens the part in which a chat has grown on. */
  goOn(position: number): void;
}

function Part({ place, from, before, at, isFirst, open, goOn, unsent }: PartProps) {
  const reply = useReply<ThreadPart>(withQuery("thread/part", { ...place, from, before }), { keepsLast: true });
  const isLast = before === undefined;
  const grownTo = isLast && at === null ? reply.data?.later : undefined;
  useLayoutEffect(() => void (grownTo !== undefined && goOn(grownTo)), [grownTo]);
  const more = (position: number | undefined, label: string) =>
    position !== undefined && <MoreButton onClick={() => open(position)}>{label}</MoreButton>;
  return (
    <>
      <Await reply={reply}>
        {({ entries, earlier, later }) => (
          <>
            {isFirst && more(earlier, "Show earlier messages")}
            {entries.map((entry) => (
              <Entry key={entry.seq} entry={entry} place={place} isSought={String(entry.seq) === at} />
            ))}
            {isLast && more(later, "Show later messages")}
          </>
        )}
      </Await>
      {isLast && unsent(reply.data?.entries.map(({ message }) => message) ?? [])}
    </>
  );
}
