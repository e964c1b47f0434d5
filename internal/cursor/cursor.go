// Package cursor writes and reads the opaque positions that paged answers hand out.
package cursor

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// ErrInvalid reports a cursor that was altered, or that belongs to another request.
var ErrInvalid = fault.Errorf(fault.Invalid, "the cursor does not belong to this request; start again without it")

const checkSize = 4

// Encode packs values into a cursor that only the same scope can read.
// The check catches mistakes; it is no secret, so a position must grant nothing.
func Encode(scope string, values ...int64) string {
	var data []byte
	for _, value := range values {
		data = binary.AppendVarint(data, value)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, check(scope, data)))
}

// Decode unpacks a cursor from Encode into values.
func Decode(scope, cursor string, values ...*int64) error {
	data, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err != nil || len(data) < checkSize {
		return ErrInvalid
	}
	data, sum := data[:len(data)-checkSize], data[len(data)-checkSize:]
	if binary.BigEndian.Uint32(sum) != check(scope, data) {
		return ErrInvalid
	}
	for _, value := range values {
		var size int
		if *value, size = binary.Varint(data); size <= 0 {
			return ErrInvalid
		}
		data = data[size:]
	}
	if len(data) > 0 {
		return ErrInvalid
	}
	return nil
}

func check(scope string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(scope)), crc32.IEEETable, data)
}

// Page asks for one page of a list. A Limit of 0 is wire.DefaultLimit.
type Page struct {
	Limit  int
	Cursor string
}

// PageSize checks a limit, and returns the default for 0.
func PageSize(limit int) (int, error) {
	switch {
	case limit == 0:
		return wire.DefaultLimit, nil
	case limit < 0 || limit > wire.MaxLimit:
		return 0, fault.Errorf(fault.Invalid, "limit must be from 1 to %d", wire.MaxLimit)
	}
	return limit, nil
}

// Start returns the page's size, and reads its cursor into position where it has one.
func (p Page) Start(scope string, position *int64) (int, error) {
	if p.Cursor != "" {
		if err := Decode(scope, p.Cursor, position); err != nil {
			return 0, err
		}
	}
	return PageSize(p.Limit)
}
