-- Since when an agent has been seen pending. Housekeeping sets it, so the time for stored agents begins now.
ALTER TABLE agents ADD COLUMN pending_since timestamptz;

CREATE INDEX agents_pending ON agents (seq) WHERE status = 'pending';
CREATE INDEX agents_domain ON agents (domain);

ALTER TABLE delistings ADD COLUMN created_at timestamptz NOT NULL DEFAULT now();
