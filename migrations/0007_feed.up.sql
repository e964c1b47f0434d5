-- From here on, positions follow the clock in microseconds, so that none is given out twice after any restore.
ALTER TABLE feed
    -- The last position that the public can see, and the last such that is gone.
    ADD public_head   bigint NOT NULL DEFAULT 0,
    ADD public_pruned bigint NOT NULL DEFAULT 0,
    -- Where the feed began again after the last restore.
    ADD started       bigint NOT NULL DEFAULT 0,
    -- The bytes of all changes so far.
    ADD written       bigint NOT NULL DEFAULT 0,
    -- The cluster, database and table that this row was in. Where that differs, it has been restored.
    ADD home          text;

UPDATE feed SET public_head = head, public_pruned = pruned;

ALTER TABLE changes
    -- False where the agent was private both before and after.
    ADD public       boolean NOT NULL DEFAULT true,
    ADD written      bigint NOT NULL DEFAULT 0,
    -- Where this is set, terms_before holds only the terms that were lost.
    ADD terms_gained text[],
    -- A long list of terms is in term_parts, and these are the ids of its parts.
    ADD parts_before bytea,
    ADD parts_after  bytea,
    ADD largest_part integer NOT NULL DEFAULT 0;

CREATE INDEX changes_public ON changes (position) WHERE public;

-- Parts of long term lists, shared by the changes that leave them as they are.
CREATE TABLE term_parts (
    id        bytea PRIMARY KEY,
    last_used bigint NOT NULL,
    terms     text[] NOT NULL
);
