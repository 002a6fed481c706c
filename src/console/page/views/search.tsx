import type { Replies } from "../../replies.ts";
import { linkTo, type PageAddress } from "../address.ts";
import { Link, Markdown } from "../markdown.tsx";
import { Await, Empty, Time } from "../parts.tsx";
import { useReply, withQuery } from "../server.ts";
import { Row, Split } from "../split.tsx";

type Query = Record<string, string>;

export function Search({ address }: { address: PageAddress }) {
  const { ref, from = "0", ...query } = Object.fromEntries(address.query);
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    location.hash = linkTo("search", { q: String(new FormData(event.currentTarget).get("q")) });
  }
  const list = (
    <>
      <header class="bar">
        <h1>Search</h1>
      </header>
      <search>
        <form class="searchbox" onSubmit={submit}>
          <input
            type="search"
            name="q"
            aria-label="Search records and notes"
            placeholder="Words, or a question"
            defaultValue={query.q}
          />
          <button type="submit" class="main">
            Search
          </button>
        </form>
      </search>
      {query.q?.trim() ? <Results query={query} chosen={ref} /> : <Recent chosen={ref} />}
    </>
  );
  return (
    <Split chosen={ref ?? null} back={linkTo("search", query)} list={list}>
      {ref ? (
        <Reading name={ref} from={from} query={query} />
      ) : (
        <Empty title="Records and notes">This is the search that your agents use.</Empty>
      )}
    </Split>
  );
}

function Results({ query, chosen }: { query: Query; chosen?: string }) {
  const reply = useReply<Replies["search"]>(withQuery("search", query), false);
  return (
    <Await reply={reply}>
      {({ items, next_offset }) => (
        <>
          {items.length === 0 && <Empty title="Nothing matches">Try other words.</Empty>}
          <Items items={items} query={query} chosen={chosen} />
          {next_offset !== null && (
            <a class="button more" href={linkTo("search", { ...query, offset: `${next_offset}` })}>
              Next results
            </a>
          )}
        </>
      )}
    </Await>
  );
}

function Recent({ chosen }: { chosen?: string }) {
  const reply = useReply<Replies["read"]>(withQuery("read", { ref: "7d" }), false);
  return (
    <section>
      <h2 class="group">New this week</h2>
      <Await reply={reply}>
        {(page) =>
          "items" in page && page.total > 0 ? (
            <Items items={page.items.slice(0, 30)} query={{}} chosen={chosen} />
          ) : (
            <Empty title="Nothing is new">Notes, collected records and answers appear here.</Empty>
          )
        }
      </Await>
    </section>
  );
}

type Listed = { ref: string; title: string; excerpt?: string };

function Items({ items, query, chosen }: { items: Listed[]; query: Query; chosen?: string }) {
  return (
    <ul class="rows">
      {items.map(({ ref, title, excerpt }) => (
        <Row key={ref} href={linkTo("search", { ...query, ref })} isCurrent={ref === chosen} title={title}>
          {excerpt && <span class="excerpt">{excerpt}</span>}
          <code>{ref}</code>
        </Row>
      ))}
    </ul>
  );
}

function Reading({ name, from, query }: { name: string; from: string; query: Query }) {
  const reply = useReply<Replies["read"]>(withQuery("read", { ref: name, offset: from }), false);
  return (
    <Await reply={reply}>
      {(content) => (
        <div class="page">
          <h2>{"record" in content ? content.record.title : name}</h2>
          {"record" in content && <RecordBody record={content.record} />}
          {"text" in content && <Markdown text={content.text} />}
          {"items" in content && <Items items={content.items} query={query} />}
          {content.next_offset !== null && (
            <a href={linkTo("search", { ...query, ref: name, from: `${content.next_offset}` })}>Read on</a>
          )}
        </div>
      )}
    </Await>
  );
}

function RecordBody({
  record: { time, url, text = "", attributes },
}: Pick<Extract<Replies["read"], { record: object }>, "record">) {
  return (
    <>
      <p class="meta">
        {time && <Time at={time} />}
        {url && (
          <Link href={url} written={url}>
            {url}
          </Link>
        )}
      </p>
      <Markdown text={text} />
      {attributes && (
        <details>
          <summary>Attributes</summary>
          <pre>{JSON.stringify(attributes, null, 2)}</pre>
        </details>
      )}
    </>
  );
}
