package store

import (
	"context"
	"time"
)

// Pause is why a webhook's maker no longer vouches for it.
type Pause string

// The causes of a pause.
const (
	NotPaused              Pause = ""
	PauseUnknownMaker      Pause = "unknown-maker"
	PauseTokenRevoked      Pause = "token-revoked"
	PauseTokenExpired      Pause = "token-expired"
	PauseTokenDropped      Pause = "token-dropped"
	PauseAdminTokenRemoved Pause = "admin-token-removed"
	PauseAdminTokenChanged Pause = "admin-token-changed"
	PauseIssuerRemoved     Pause = "issuer-removed"
	PauseLapsed            Pause = "lapsed"
)

// webhookPause is the Pause of the webhook w. It is worked out at each use, so no action can forget to set it.
const webhookPause = `CASE
	WHEN w.created_by = 'unknown' THEN 'unknown-maker'
	WHEN w.created_by LIKE 'token:%' THEN coalesce((
		SELECT CASE WHEN t.revoked_at IS NOT NULL THEN 'token-revoked' WHEN t.expires_at <= now() THEN 'token-expired' ELSE '' END
		FROM tokens t WHERE t.hash = w.maker_key), 'token-dropped')
	WHEN w.created_by = 'admin-token' THEN coalesce((
		SELECT CASE WHEN s.value = '' THEN 'admin-token-removed' WHEN s.value <> w.maker_key THEN 'admin-token-changed' END
		FROM settings s WHERE s.name = '` + adminTokenSetting + `'), '')
	WHEN (SELECT s.value = 'false' FROM settings s WHERE s.name = '` + issuerSetting + `') THEN 'issuer-removed'
	WHEN w.expires_at <= now() THEN 'lapsed'
	ELSE '' END`

const (
	adminTokenSetting = "admin-token"
	issuerSetting     = "has-oidc-issuer"
)

// SignIns are the ways to be an admin that flags set up, which a process without those flags cannot know.
type SignIns struct {
	// AdminToken is the fingerprint of --admin-token, and empty where there is none.
	AdminToken []byte
	HasIssuer  bool
}

// RecordSignIns replaces what was recorded. Webhooks that --admin-token made before any record are bound to this one.
func (tx *Tx) RecordSignIns(ctx context.Context, signIns SignIns) error {
	err := tx.exec(ctx, `INSERT INTO settings VALUES ($1, coalesce($2::bytea, '')), ($3, convert_to($4::boolean::text, 'UTF8'))
		ON CONFLICT (name) DO UPDATE SET value = excluded.value`, adminTokenSetting, signIns.AdminToken, issuerSetting, signIns.HasIssuer)
	if err != nil {
		return err
	}
	return tx.exec(ctx, `UPDATE webhooks SET maker_key = coalesce($1::bytea, '') WHERE created_by = 'admin-token' AND maker_key IS NULL`, signIns.AdminToken)
}

// SetWebhookMaker ties a webhook to a subject and to the key that it signed in with, or gives ErrNotFound.
// A paused webhook is due at once.
func (tx *Tx) SetWebhookMaker(ctx context.Context, id, subject string, key []byte) error {
	return tx.execOne(ctx, `UPDATE webhooks w SET created_by = $2, maker_key = $3, expires_at = NULL,
		next_at = CASE WHEN `+webhookPause+` = '' THEN next_at ELSE now() END WHERE id = $1`, id, subject, key)
}

// LimitOIDCWebhooks gives an end to the OIDC users' webhooks that have none: to all of them, or to those that name groups.
func (tx *Tx) LimitOIDCWebhooks(ctx context.Context, lifetime time.Duration, everyOne bool) error {
	return tx.exec(ctx, `UPDATE webhooks SET expires_at = now() + $1
		WHERE created_by LIKE 'oidc:%' AND expires_at IS NULL AND ($2 OR cardinality(groups) > 0)`, lifetime, everyOne)
}
