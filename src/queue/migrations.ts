/** Migration N takes a queue from format N - 1 to N. Once released, an entry never changes. */
export const migrations = [
  `
  -- A line is a sequence that keeps its order. Only its head has held = 0, so finding work never scans a backlog.
  -- A lane says who dispatches it: an assistant's name, programs/, or the identity of the process that called.
  -- due is 0, or the time before which the item must not be tried. finished is null while it counts against the limit.
  CREATE TABLE jobs (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent TEXT NOT NULL,
    lane TEXT NOT NULL,
    parent TEXT,
    kind TEXT NOT NULL,
    pool TEXT NOT NULL,
    line TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    held INTEGER NOT NULL DEFAULT 1,
    due INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    forgiven INTEGER NOT NULL DEFAULT 0,
    told INTEGER NOT NULL DEFAULT 0,
    started INTEGER NOT NULL DEFAULT 0,
    owner TEXT,
    error TEXT,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    finished INTEGER,
    snapshot TEXT NOT NULL,
    request TEXT NOT NULL
  );
  CREATE INDEX jobs_ready ON jobs (lane, pool, seq) WHERE state = 'queued' AND held = 0 AND due = 0;
  CREATE INDEX jobs_put_off ON jobs (due) WHERE due > 0;
  CREATE INDEX jobs_in_line ON jobs (line, seq) WHERE finished IS NULL;
  CREATE INDEX jobs_unfinished ON jobs (state, agent) WHERE finished IS NULL;
  CREATE INDEX jobs_waiting ON jobs (agent) WHERE waiting;
  CREATE INDEX jobs_owned ON jobs (owner) WHERE owner IS NOT NULL;
  CREATE INDEX jobs_finished ON jobs (finished) WHERE finished IS NOT NULL;
  CREATE INDEX jobs_of_agent ON jobs (agent, seq);
  CREATE INDEX jobs_untold ON jobs (seq) WHERE NOT told AND (state IN ('failed', 'uncertain') OR waiting);
  CREATE INDEX jobs_of_parent ON jobs (parent) WHERE parent IS NOT NULL;
  CREATE INDEX jobs_of_callers ON jobs (lane) WHERE finished IS NULL AND lane GLOB '[0-9]*';

  CREATE TABLE bodies (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (job, name)
  );

  CREATE TABLE snapshots (hash TEXT PRIMARY KEY, content TEXT NOT NULL);

  CREATE TABLE deliveries (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    channel TEXT NOT NULL,
    job TEXT,
    agent TEXT,
    lane TEXT NOT NULL,
    line TEXT NOT NULL,
    holds TEXT,
    state TEXT NOT NULL DEFAULT 'pending',
    held INTEGER NOT NULL DEFAULT 1,
    due INTEGER NOT NULL DEFAULT 0,
    waiting INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    forgiven INTEGER NOT NULL DEFAULT 0,
    owner TEXT,
    error TEXT,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    finished INTEGER,
    told INTEGER NOT NULL DEFAULT 0,
    kind TEXT NOT NULL,
    meant INTEGER,
    parts TEXT NOT NULL DEFAULT '[]',
    route TEXT NOT NULL,
    receipt TEXT,
    message TEXT NOT NULL
  );
  CREATE INDEX deliveries_ready ON deliveries (seq) WHERE state = 'pending' AND held = 0 AND due = 0;
  CREATE INDEX deliveries_put_off ON deliveries (due) WHERE due > 0;
  CREATE INDEX deliveries_in_line ON deliveries (line, seq) WHERE state IN ('pending', 'sending');
  CREATE INDEX deliveries_holding ON deliveries (holds) WHERE state IN ('pending', 'sending', 'uncertain');
  CREATE INDEX deliveries_unfinished ON deliveries (state, channel) WHERE finished IS NULL;
  CREATE INDEX deliveries_owned ON deliveries (owner) WHERE owner IS NOT NULL;
  CREATE INDEX deliveries_finished ON deliveries (finished) WHERE finished IS NOT NULL;
  CREATE INDEX deliveries_untold ON deliveries (seq) WHERE NOT told AND (state IN ('failed', 'uncertain') OR waiting);
  CREATE INDEX deliveries_waiting ON deliveries (channel) WHERE waiting;
  CREATE INDEX deliveries_of_job ON deliveries (job);

  -- position is an entry's own seq or, for a reply, that of the message it answers.
  CREATE TABLE history (
    seq INTEGER PRIMARY KEY,
    channel TEXT NOT NULL,
    conversation TEXT NOT NULL,
    kind TEXT NOT NULL,
    position INTEGER,
    message TEXT,
    job TEXT,
    created INTEGER NOT NULL,
    entry TEXT NOT NULL
  );
  CREATE INDEX history_in_order ON history (channel, conversation, position, seq);
  CREATE INDEX history_posts ON history (channel, conversation, position) WHERE kind = 'post';
  CREATE INDEX history_messages ON history (channel, conversation, message) WHERE message IS NOT NULL;

  CREATE TABLE chats (
    channel TEXT NOT NULL,
    conversation TEXT NOT NULL,
    title TEXT NOT NULL,
    agent TEXT,
    parent TEXT,
    messages INTEGER NOT NULL DEFAULT 1,
    updated INTEGER NOT NULL,
    -- Stands for the history up to the position summarised.
    summary TEXT,
    summarised INTEGER,
    -- Later messages are not shown the history up to this position.
    afresh INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (channel, conversation)
  );
  CREATE INDEX chats_in_order ON chats (updated);

  CREATE TABLE seen (
    channel TEXT NOT NULL,
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    witness TEXT NOT NULL,
    created INTEGER NOT NULL,
    PRIMARY KEY (channel, conversation, id, witness)
  ) WITHOUT ROWID;

  CREATE TABLE progress (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE wakes (agent TEXT PRIMARY KEY, asked INTEGER NOT NULL, due INTEGER NOT NULL, job TEXT, request TEXT NOT NULL);
  CREATE TABLE reminders (
    id TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    channel TEXT NOT NULL,
    conversation TEXT NOT NULL,
    due INTEGER NOT NULL,
    message TEXT NOT NULL
  );
  CREATE INDEX reminders_due ON reminders (due);
  CREATE TABLE notices (key TEXT PRIMARY KEY, created INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE spending (
    day TEXT NOT NULL,
    agent TEXT NOT NULL,
    runs INTEGER NOT NULL,
    usd REAL NOT NULL,
    PRIMARY KEY (day, agent)
  ) WITHOUT ROWID;
  CREATE TABLE gate_marks (gate TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (gate, mark)) WITHOUT ROWID;
  CREATE TABLE owed_writes (seq INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT NOT NULL);
  CREATE TABLE leases (agent TEXT PRIMARY KEY, owner TEXT NOT NULL, command TEXT NOT NULL) WITHOUT ROWID;
  `,
];
