package cursor

import (
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/internal/fault"
)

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
