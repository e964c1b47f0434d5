ALTER TABLE versions DROP COLUMN withheld;
