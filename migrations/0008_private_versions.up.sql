-- Set on the earlier versions of a private agent when it is made public, which publishes only its current card.
ALTER TABLE versions ADD COLUMN withheld boolean NOT NULL DEFAULT false;
