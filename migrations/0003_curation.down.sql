DROP TABLE settings, audit, webhooks, trusted_keys, delistings, blocks, proofs, sessions, tokens;
