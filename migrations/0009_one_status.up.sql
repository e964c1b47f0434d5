-- One stored status, a revision, rejections apart from versions, and an agent's source as data.
ALTER TABLE agents RENAME waiting_version TO candidate_version; -- it waits, or it was rejected and is still served
ALTER TABLE agents RENAME withdrawn TO dropped;

ALTER TABLE agents
    DROP CONSTRAINT agents_status_check,
    ADD CHECK (status IN ('pending', 'listed', 'rejected', 'suspended', 'gone', 'delisted')),
    ADD queued       boolean NOT NULL DEFAULT false,
    -- 0 until the program has completed what this migration begins, which it does before it serves.
    ADD revision     integer NOT NULL DEFAULT 1,
    ADD last_change  json NOT NULL DEFAULT '{}',
    ADD suspension   text NOT NULL DEFAULT '',
    ADD rejections   json,
    ADD rejected_for text NOT NULL DEFAULT '',
    ADD source_kind  text NOT NULL DEFAULT 'url',
    ADD entry        text NOT NULL DEFAULT '',
    ADD identifier   text NOT NULL DEFAULT '';

ALTER TABLE versions
    ADD minor         boolean NOT NULL DEFAULT false,
    -- Newer bytes that say the same.
    ADD latest_sha256 text NOT NULL DEFAULT '',
    ADD latest_body   bytea;

ALTER TABLE crawls
    ADD refused boolean NOT NULL DEFAULT false,
    ADD churn   json;

UPDATE crawls c SET refused = true FROM agents a WHERE a.seq = c.agent AND a.behind AND c.live_version = 0;

UPDATE agents SET suspension = reason WHERE status = 'suspended';

UPDATE agents a SET rejected_for = v.decision, candidate_version = CASE WHEN v.number = c.live_version THEN v.number ELSE a.candidate_version END
FROM crawls c, LATERAL (
    SELECT number, decision FROM versions WHERE agent = c.agent AND state = 'rejected' ORDER BY number = c.live_version DESC, number DESC LIMIT 1
) v
WHERE c.agent = a.seq AND c.agent IN (SELECT agent FROM versions WHERE state = 'rejected')
    AND (c.live_version = 0 OR c.live_version <> a.accepted_version) AND (v.number > a.accepted_version OR v.number = c.live_version);

UPDATE agents a SET revision = 0
WHERE candidate_version > 0 OR identity ~ '[#?]|/\.well-known/agent\.json|//\.well-known/'
    OR seq IN (SELECT agent FROM crawls WHERE idle)
    OR seq IN (SELECT agent FROM versions WHERE state = 'rejected');

-- Both well-known names are one address at any prefix.
INSERT INTO delistings (identity)
SELECT newer FROM delistings, replace(identity, '/.well-known/agent.json', '/.well-known/agent-card.json') AS newer
WHERE NOT EXISTS (SELECT FROM agents a WHERE a.identity = newer AND NOT a.private)
ON CONFLICT DO NOTHING;

DROP INDEX agents_waiting;
DROP INDEX agents_pending;
DROP INDEX crawls_idle;
ALTER TABLE agents DROP behind;
ALTER TABLE crawls DROP live_version, DROP idle;

CREATE INDEX agents_queued ON agents (seq) WHERE queued;
CREATE INDEX agents_unlisted ON agents (status, seq) WHERE status <> 'listed';
CREATE INDEX agents_pending ON agents (pending_since) WHERE pending_since IS NOT NULL;
CREATE INDEX agents_refused ON agents (domain) WHERE NOT private AND (suspension <> '' OR json_array_length(rejections) > 0);
CREATE INDEX agents_identifier ON agents (identifier) WHERE identifier <> '';
CREATE INDEX agents_to_upgrade ON agents (seq) WHERE revision = 0;

-- Fencing tokens, under their usual name.
CREATE SEQUENCE fences;
SELECT setval('fences', nextval('tickets'));
DROP SEQUENCE tickets;
ALTER TABLE crawls RENAME ticket TO fence;
ALTER TABLE catalogs RENAME ticket TO fence;
ALTER TABLE key_sets RENAME ticket TO fence;
ALTER TABLE webhooks RENAME ticket TO fence;
