-- How long an agent's checks have been seen to fail, which leaves out the time in which nobody looked.
ALTER TABLE crawls ADD COLUMN failing_for interval NOT NULL DEFAULT '0';

-- The checks since the last good one are in recent: 7 bytes each, of which the first 4 are Unix seconds.
UPDATE crawls SET failing_for = (
    SELECT coalesce(sum(least(gap, 86400)), 0) * interval '1 second'
    FROM (
        SELECT coalesce(at - lag(at) OVER (ORDER BY at), 0) AS gap
        FROM generate_series(1, length(recent) - 6, 7) AS start,
            LATERAL (SELECT ('x' || encode(substring(recent FROM start FOR 4), 'hex'))::bit(32)::bigint AS at) checked
        WHERE to_timestamp(at) > good_at
    ) gaps
) WHERE good_at < checked_at;

-- The same for a proof that cannot be looked for. failed_at is NULL while it can.
ALTER TABLE proofs ADD COLUMN failed_at timestamptz, ADD COLUMN failing_for interval NOT NULL DEFAULT '0';

-- The key sets that verdicts rest on. Each is fetched on its own schedule, once for all of its users.
CREATE TABLE key_sets (
    id              bytea PRIMARY KEY, -- a hash, since a URL can be too long for an index
    url             text NOT NULL,
    private_network boolean NOT NULL,
    host            text NOT NULL,
    fingerprint     text NOT NULL, -- '' where the set cannot be reached
    next_at         timestamptz NOT NULL,
    -- A user that saw another fingerprint sets doubted, and brings next_at forward as far as earliest_at.
    doubted         boolean NOT NULL DEFAULT false,
    earliest_at     timestamptz NOT NULL DEFAULT now(),
    ticket          bigint NOT NULL DEFAULT 0,
    failed_at       timestamptz,
    failing_for     interval NOT NULL DEFAULT '0'
);

CREATE INDEX key_sets_due ON key_sets (next_at);

CREATE TABLE key_set_users (
    key_set     bytea NOT NULL REFERENCES key_sets,
    agent       bigint NOT NULL REFERENCES agents ON DELETE CASCADE,
    fingerprint text NOT NULL,
    PRIMARY KEY (key_set, agent)
);

CREATE INDEX key_set_users_agent ON key_set_users (agent);

WITH used AS (
    SELECT sha256(convert_to(a.private_network::text || url, 'UTF8')) AS id, url, a.private_network, a.seq, fingerprint,
        c.checked_at, (SELECT min(keys_lost_at) FROM versions v WHERE v.agent = a.seq AND v.number IN (a.accepted_version, a.waiting_version)) AS lost_at
    FROM agents a JOIN crawls c ON c.agent = a.seq,
        json_each_text(CASE WHEN json_typeof(c.key_sets) = 'object' THEN c.key_sets END) AS sets (url, fingerprint)
    WHERE NOT a.gone AND NOT a.withdrawn AND a.status <> 'rejected'
        AND (a.private OR NOT EXISTS (SELECT FROM delistings d WHERE d.identity = a.identity))
        AND NOT EXISTS (SELECT FROM blocks b WHERE right('.' || a.domain, length(b.domain) + 1) = '.' || b.domain)
), sets AS (
    INSERT INTO key_sets (id, url, private_network, host, fingerprint, next_at, failing_for)
    SELECT id, url, private_network, substring(url FROM '//([^/?]*)'), max(fingerprint), now(), coalesce(min(checked_at - lost_at), '0')
    FROM used GROUP BY id, url, private_network
)
INSERT INTO key_set_users (key_set, agent, fingerprint) SELECT id, seq, fingerprint FROM used;
