// Package cursor writes and reads the opaque positions that paged answers hand out.
package cursor

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// ErrInvalid reports a cursor that was altered, or that belongs to another request.
var ErrInvalid = errors.New("the cursor does not belong to this request; start again without it")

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
