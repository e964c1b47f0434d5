CREATE TABLE tokens (
    name       text PRIMARY KEY,
    hash       bytea NOT NULL UNIQUE,
    role       text NOT NULL CHECK (role IN ('reader', 'publisher', 'curator', 'admin')),
    groups     text[],
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    revoked_at timestamptz
);

-- A session that began with a token is judged by that token at each use.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    token_hash bytea,
    subject    text NOT NULL,
    role       text NOT NULL,
    groups     text[],
    expires_at timestamptz NOT NULL
);

CREATE TABLE proofs (
    value      text PRIMARY KEY,
    domain     text NOT NULL,
    token_hash bytea NOT NULL UNIQUE,
    method     text NOT NULL,
    proven_at  timestamptz NOT NULL,
    seen_at    timestamptz NOT NULL,
    next_at    timestamptz NOT NULL,
    private_network boolean NOT NULL
);

CREATE INDEX proofs_domain ON proofs (domain);
CREATE INDEX proofs_due ON proofs (next_at);

CREATE TABLE blocks (
    domain     text PRIMARY KEY,
    reason     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Apart from agents, so that an owner's wish outlives the deletion of the agent.
CREATE TABLE delistings (
    identity text PRIMARY KEY
);

CREATE TABLE trusted_keys (
    domain   text PRIMARY KEY,
    key_set  bytea NOT NULL,
    required boolean NOT NULL
);

CREATE TABLE webhooks (
    id         text PRIMARY KEY,
    url        text NOT NULL,
    secret     text NOT NULL,
    filter     text NOT NULL,
    groups     text[],
    position   bigint NOT NULL,
    failures   integer NOT NULL DEFAULT 0,
    last_error text NOT NULL DEFAULT '',
    next_at    timestamptz NOT NULL DEFAULT now(),
    ticket     bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      timestamptz NOT NULL DEFAULT now(),
    actor   text NOT NULL,
    action  text NOT NULL,
    subject text NOT NULL,
    detail  text NOT NULL,
    reason  text NOT NULL
);

CREATE INDEX audit_subject ON audit (subject, id);

-- Values that all replicas share.
CREATE TABLE settings (
    name  text PRIMARY KEY,
    value bytea NOT NULL
);
