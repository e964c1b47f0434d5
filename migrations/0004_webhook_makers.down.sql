-- This fails while a webhook is encrypted, as its secret would be lost.
ALTER TABLE webhooks ALTER secret SET NOT NULL, DROP created_by, DROP maker_key, DROP expires_at, DROP sealed;
