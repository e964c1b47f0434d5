DROP INDEX agents_pending, agents_domain;
ALTER TABLE agents DROP COLUMN pending_since;
ALTER TABLE delistings DROP COLUMN created_at;
