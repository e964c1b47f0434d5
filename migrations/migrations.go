// Package migrations holds the database schema, as golang-migrate files numbered from 1 without gaps.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS
