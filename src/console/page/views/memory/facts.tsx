import { Brain, SearchX } from "lucide-preact";
import type { Facts, Memory } from "../../../routes/memory.ts";
import { changed, go, type PageAddress } from "../../address.ts";
import { ShowMore } from "../../components/more-button.tsx";
import { Page, Section } from "../../components/page.tsx";
import { SearchBox } from "../../components/search-box.tsx";
import { Await, Empty, Notice } from "../../components/states.tsx";
import { Tabs } from "../../components/tabs.tsx";
import { usePages } from "../../data/replies.ts";
import { withQuery } from "../../urls.ts";
import { counted } from "../../words.ts";
import { AddFact } from "./add-fact.tsx";
import { FactList } from "./fact-list.tsx";

export function FactsTab({ address, memory }: { address: PageAddress; memory: Memory }) {
  const space = address.query.get("of") ?? "";
  const words = address.query.get("q") ?? "";
  const path = withQuery("facts", { space, q: words });
  const list = usePages<Facts>(path);
  const people = memory.holders.map((holder) => ({
    label: holder.name,
    href: changed(address, { of: holder.space || null }),
    isCurrent: holder.space === space,
  }));
  const search = (q: string) => (q === words ? list.reload() : go(changed(address, { q: q || null })));
  return (
    <Page name={path}>
      <div class="section">
        {people.length > 1 && <Tabs label="Whose facts" tabs={people} />}
        <SearchBox label="Search the facts" words={words} onSearch={search} />
        <AddFact space={space} />
        {!memory.remembers && (
          <Notice>
            No assistant in bf.yaml is given these facts. Add memory to the abilities of one that should be.
          </Notice>
        )}
      </div>
      <Await reply={list}>
        {(pages) => (
          <>
            {pages[0] && <Overflow {...pages[0]} />}
            <Section title={pages[0] && titleOf(pages[0], words)}>
              <FactList key={space} space={space} pages={pages} />
              <ShowMore list={list} />
            </Section>
            {pages[0]?.found === 0 && <Nothing words={words} />}
          </>
        )}
      </Await>
    </Page>
  );
}

function titleOf({ found, total, path }: Facts, words: string): string {
  return `${words && `${found.toLocaleString()} of `}${counted(total, "fact")} in ${path}`;
}

function Overflow({ bytes, room }: Facts) {
  if (bytes <= room) return null;
  return (
    <Notice tone="doubt">
      These facts take {Math.ceil(bytes / 1024)} KiB, and the assistant is given {room / 1024} KiB with a message: the
      newest, and those that share its words. It has to search for the rest, so forget what no longer matters.
    </Notice>
  );
}

function Nothing({ words }: { words: string }) {
  if (words) return <Empty icon={SearchX} title="No fact has those words" />;
  return (
    <Empty icon={Brain} title="No facts yet">
      Tell the assistant something worth keeping, or add it above.
    </Empty>
  );
}
