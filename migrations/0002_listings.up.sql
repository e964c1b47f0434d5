-- The agents on show, as derived from agents and versions.
CREATE TABLE listings (
    agent      bigint PRIMARY KEY,
    private    boolean NOT NULL,
    updated_at timestamptz NOT NULL,
    summary    bytea NOT NULL,
    terms      text[] NOT NULL,
    text       json NOT NULL
) WITH (toast_tuple_target = 8160);

CREATE INDEX listings_private ON listings (agent) WHERE private;

-- The index of tags, skills and every other filter: one row for each "key:value" of each listing.
CREATE TABLE listing_terms (
    agent   bigint NOT NULL,
    private boolean NOT NULL,
    term    text COLLATE "C" NOT NULL,
    CONSTRAINT listing_terms_by_term PRIMARY KEY (term, agent) INCLUDE (private)
);

CREATE INDEX listing_terms_private ON listing_terms (term, agent) WHERE private;

-- Public listings for each term, so that a total costs the same for a common tag as for a rare one.
CREATE TABLE term_counts (
    term     text COLLATE "C" PRIMARY KEY,
    listings integer NOT NULL
) WITH (fillfactor = 70);

-- A writer takes its positions from this row just before it commits, and holds the row until then.
-- So positions follow commit order, without gaps.
CREATE TABLE feed (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    head      bigint NOT NULL,
    pruned    bigint NOT NULL
);

INSERT INTO feed (head, pruned) VALUES (0, 0);

-- The terms before and after tell each reader, by its own filter and audience, what the change means to it.
CREATE TABLE changes (
    position     bigint PRIMARY KEY,
    agent        bigint NOT NULL,
    at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    agent_id     text NOT NULL,
    sha256       text NOT NULL,
    terms_before text[],
    terms_after  text[]
);
