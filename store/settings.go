package store

import "context"

// SettingOrInit returns a value that all replicas share. The first caller's proposal becomes the value.
func (q queries) SettingOrInit(ctx context.Context, name string, proposal []byte) ([]byte, error) {
	return scalar[[]byte](ctx, q, `INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING value`, name, proposal)
}

// PutSetting sets a shared value, and reports whether it was absent or different before.
func (q queries) PutSetting(ctx context.Context, name string, value []byte) (bool, error) {
	tag, err := q.db.Exec(ctx, `INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2 WHERE settings.value <> $2`, name, value)
	return tag.RowsAffected() > 0, err
}

// Setting reads a shared value, which is nil where there is none.
func (q queries) Setting(ctx context.Context, name string) ([]byte, error) {
	return scalar[[]byte](ctx, q, `SELECT (SELECT value FROM settings WHERE name = $1)`, name)
}

// NamedValue is a setting.
type NamedValue struct {
	Name  string
	Value []byte
}

// TakeSettings removes the settings whose names have a prefix, and returns them under the rest of their names.
func (tx *Tx) TakeSettings(ctx context.Context, prefix string) ([]NamedValue, error) {
	return all[NamedValue](ctx, tx.queries, `DELETE FROM settings WHERE starts_with(name, $1) RETURNING substr(name, length($1) + 1), value`, prefix)
}
