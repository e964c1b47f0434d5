ALTER TABLE webhooks
    ADD created_by text NOT NULL DEFAULT 'unknown',
    -- What the maker signed in with: a token's hash, or the fingerprint of --admin-token.
    ADD maker_key  bytea,
    ADD expires_at timestamptz,
    -- The encrypted URL and secret. Where it is set, url holds the origin alone and secret is null.
    ADD sealed     bytea,
    ALTER secret DROP NOT NULL;

UPDATE webhooks w SET created_by = a.actor FROM audit a WHERE a.subject = w.id AND a.action = 'webhook.create';
UPDATE webhooks w SET maker_key = t.hash FROM tokens t WHERE w.created_by = 'token:' || t.name;

-- The path of a webhook's URL can be a secret.
UPDATE audit SET detail = regexp_replace(detail, '^(https?://[^/]*)/.*', '\1') WHERE action = 'webhook.create';
UPDATE webhooks SET last_error = regexp_replace(last_error, '^(https?://[^/ ]*)/\S*: ', '\1: ');
