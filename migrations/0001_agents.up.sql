-- Structured values are json, not jsonb: publishers' text may hold \u0000, which jsonb refuses.

CREATE SEQUENCE agent_seq;

CREATE TABLE agents (
    seq              bigint PRIMARY KEY,
    id               text NOT NULL UNIQUE,
    identity         text NOT NULL,
    card_url         text NOT NULL,
    domain           text NOT NULL,
    site             text NOT NULL,
    status           text NOT NULL CHECK (status IN ('pending', 'listed', 'rejected', 'suspended')),
    reason           text NOT NULL,
    gone             boolean NOT NULL,
    behind           boolean NOT NULL,
    accepted_version integer NOT NULL, -- 0 where there is none
    waiting_version  integer NOT NULL,
    last_version     integer NOT NULL,
    featured         boolean NOT NULL,
    curator_tags     text[],
    curator_note     text NOT NULL,
    private          boolean NOT NULL,
    groups           text[],
    credentials      bytea,
    private_network  boolean NOT NULL,
    registered_by    text NOT NULL,
    catalog          text NOT NULL,
    withdrawn        boolean NOT NULL,
    queries          text[],
    probe            json,
    created_at       timestamptz NOT NULL
);

-- A private agent must not show by taking a URL, so only public ones are unique.
CREATE UNIQUE INDEX agents_public_identity ON agents (identity) WHERE NOT private;
CREATE INDEX agents_private_identity ON agents (identity) WHERE private;
CREATE INDEX agents_site ON agents (site);
CREATE INDEX agents_catalog ON agents (catalog) WHERE catalog <> '';
CREATE INDEX agents_waiting ON agents (seq) WHERE waiting_version > 0 AND status IN ('pending', 'listed');

CREATE TABLE versions (
    agent        bigint NOT NULL REFERENCES agents ON DELETE CASCADE,
    number       integer NOT NULL,
    sha256       text NOT NULL,
    content_hash text NOT NULL,
    url          text NOT NULL,
    final_host   text NOT NULL,
    state        text NOT NULL CHECK (state IN ('accepted', 'waiting', 'rejected', 'superseded')),
    reasons      json,
    decision     text NOT NULL,
    seen_at      timestamptz NOT NULL,
    accepted_at  timestamptz,
    revision     integer NOT NULL,
    reading      json NOT NULL,
    proven       json,
    key_sets     json,
    keys_lost_at timestamptz,
    body         bytea NOT NULL,
    PRIMARY KEY (agent, number)
) WITH (toast_tuple_target = 8160);

-- Tickets order fetches by their start, so that an older result never overwrites a newer one.
CREATE SEQUENCE tickets;

-- All that an unchanged poll writes.
CREATE TABLE crawls (
    agent            bigint PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
    next_at          timestamptz NOT NULL,
    ticket           bigint NOT NULL,
    checked_at       timestamptz NOT NULL,
    good_at          timestamptz NOT NULL,
    newer_tried_at   timestamptz NOT NULL,
    refreshed_at     timestamptz,
    live_version     integer NOT NULL,
    settled_revision integer NOT NULL,
    failures         integer NOT NULL,
    no_answer        boolean NOT NULL,
    idle             boolean NOT NULL,
    host             text NOT NULL,
    live_sha256      text NOT NULL,
    etag             text NOT NULL,
    last_modified    text NOT NULL,
    lifetime         text NOT NULL,
    key_sets         json,
    problem          json,
    recent           bytea NOT NULL
);

CREATE INDEX crawls_due ON crawls (next_at);
CREATE INDEX crawls_failing ON crawls (agent) WHERE failures > 0;
CREATE INDEX crawls_idle ON crawls (agent) WHERE idle;

CREATE TABLE probes (
    agent   bigint PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
    next_at timestamptz NOT NULL,
    host    text NOT NULL
);

CREATE INDEX probes_due ON probes (next_at);

CREATE TABLE catalogs (
    origin          text PRIMARY KEY,
    host            text NOT NULL,
    next_at         timestamptz NOT NULL,
    ticket          bigint NOT NULL,
    private_network boolean NOT NULL,
    curated         boolean NOT NULL,
    state           json NOT NULL
);

CREATE INDEX catalogs_due ON catalogs (next_at);
