-- The earlier schema cannot read these changes, so its feed starts after them.
DELETE FROM changes;
UPDATE feed SET pruned = head;
DROP TABLE term_parts;
ALTER TABLE changes DROP public, DROP written, DROP terms_gained, DROP parts_before, DROP parts_after, DROP largest_part;
ALTER TABLE feed DROP public_head, DROP public_pruned, DROP started, DROP written, DROP home;
