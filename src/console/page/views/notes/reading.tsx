import { FileQuestionMark } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { OpenReply } from "../../../routes/notes.ts";
import { replaceAddress } from "../../address.ts";
import { Bar } from "../../components/page.tsx";
import { Await, Empty } from "../../components/states.tsx";
import { Time } from "../../components/time.tsx";
import { useReply } from "../../data/replies.ts";
import { linkTo, withQuery } from "../../urls.ts";
import { DownloadLink, FileView } from "./file-view.tsx";
import { NoteView } from "./note-view.tsx";
import { folderOf, nameOf, type Place, sourceOf } from "./place.ts";
import { Reader } from "./reader.tsx";
import { RecordView } from "./record-view.tsx";
import { useReloadOnFocus } from "./reload-on-focus.ts";

/** Whatever a ref names. */
export function Reading({ place }: { place: Place }) {
  const { ref, from, shown } = place;
  const reply = useReply<OpenReply>(withQuery("notes/open", { ref, from, q: shown.q }), { isLive: false });
  useReloadOnFocus(reply.reload);
  const { data } = reply;
  const isList = data?.kind === "list";
  useEffect(() => {
    if (isList) replaceAddress(linkTo("notes", { folder: ref }));
  }, [isList, ref]);
  return (
    <>
      <Bar title={titleOf(data, ref)} about={data && aboutOf(data)} back={linkTo("notes", shown)}>
        {data?.kind === "file" && data.canDownload && <DownloadLink file={data.ref} />}
      </Bar>
      <Await reply={reply}>{(opened) => <Content opened={opened} place={place} />}</Await>
    </>
  );
}

function titleOf(opened: OpenReply | undefined, ref: string): string {
  if (opened?.kind === "record") return opened.run ? opened.title : sourceOf(opened.ref);
  return nameOf((opened?.ref ?? ref).replace(/^\[\[|(#.*|\]\])$/g, ""));
}

function aboutOf(opened: OpenReply) {
  if (opened.kind !== "record") return opened.kind !== "missing" && folderOf(opened.ref);
  const { time } = opened;
  return (
    <>
      {opened.run && sourceOf(opened.ref)} {time && <Time at={time} />}
    </>
  );
}

function Content({ opened, place }: { opened: OpenReply; place: Place }) {
  if (opened.kind === "list") return null;
  if (opened.kind === "missing") return <Missing name={opened.ref} />;
  return (
    <Reader opened={opened} place={place}>
      {opened.kind === "note" && <NoteView note={opened} shown={place.shown} />}
      {opened.kind === "record" && <RecordView opened={opened} />}
      {opened.kind === "file" && <FileView file={opened} />}
    </Reader>
  );
}

function Missing({ name }: { name: string }) {
  return (
    <Empty icon={FileQuestionMark} title="There is no such note or file">
      Nothing is called <q>{name}</q>. It may have been renamed or removed, or not be written yet.{" "}
      <a href={linkTo("notes", { q: nameOf(name) })}>Search for these words</a>
    </Empty>
  );
}
