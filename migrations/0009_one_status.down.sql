ALTER SEQUENCE fences RENAME TO tickets;
ALTER TABLE crawls RENAME fence TO ticket;
ALTER TABLE catalogs RENAME fence TO ticket;
ALTER TABLE key_sets RENAME fence TO ticket;
ALTER TABLE webhooks RENAME fence TO ticket;

ALTER TABLE crawls ADD live_version integer NOT NULL DEFAULT 0, ADD idle boolean NOT NULL DEFAULT false;
ALTER TABLE agents ADD behind boolean NOT NULL DEFAULT false;

-- Without validators, the next poll works out the live version.
UPDATE crawls c SET idle = a.status <> 'listed', live_sha256 = '', etag = '', last_modified = '', settled_revision = 0 FROM agents a WHERE a.seq = c.agent;

UPDATE agents a SET
    card_url = CASE WHEN source_kind = 'inline' THEN card_url || substring(identity FROM '#.*') ELSE card_url END,
    status = CASE WHEN suspension <> '' THEN 'suspended' WHEN accepted_version > 0 THEN 'listed' WHEN is_rejected THEN 'rejected' ELSE 'pending' END,
    reason = CASE WHEN accepted_version = 0 AND is_rejected THEN rejected_for ELSE suspension END,
    behind = refused OR accepted_version > 0 AND is_rejected,
    candidate_version = CASE WHEN accepted_version > 0 AND is_rejected THEN 0 ELSE candidate_version END
FROM (
    SELECT seq, refused, EXISTS (SELECT FROM versions v WHERE v.agent = seq AND number = candidate_version AND state = 'rejected') AS is_rejected
    FROM agents JOIN crawls ON agent = seq
) was WHERE was.seq = a.seq;

DROP INDEX agents_unlisted, agents_pending;
ALTER TABLE crawls DROP refused, DROP churn;
ALTER TABLE versions DROP minor, DROP latest_sha256, DROP latest_body;
ALTER TABLE agents
    DROP CONSTRAINT agents_status_check,
    ADD CHECK (status IN ('pending', 'listed', 'rejected', 'suspended')),
    DROP queued, DROP revision, DROP last_change, DROP suspension, DROP rejections, DROP rejected_for, DROP source_kind, DROP entry, DROP identifier;
ALTER TABLE agents RENAME dropped TO withdrawn;
ALTER TABLE agents RENAME candidate_version TO waiting_version;

CREATE INDEX agents_waiting ON agents (seq) WHERE waiting_version > 0 AND status IN ('pending', 'listed');
CREATE INDEX agents_pending ON agents (seq) WHERE status = 'pending';
CREATE INDEX crawls_idle ON crawls (agent) WHERE idle;
