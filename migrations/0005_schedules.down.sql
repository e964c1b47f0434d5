DROP TABLE key_set_users, key_sets;
ALTER TABLE proofs DROP COLUMN failed_at, DROP COLUMN failing_for;
ALTER TABLE crawls DROP COLUMN failing_for;
