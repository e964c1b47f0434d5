package search

import (
	"encoding/base64"
	"math"
	"strings"

	"github.com/agentdex-project/agentdex/internal/cursor"
)

// bookmark is what a cursor carries from one page to the next.
type bookmark struct {
	// scope names the query that the cursor is good for.
	scope string
	// after is the end of the previous page, and nil on the first.
	after *position
	// best and weights are fixed on the first page, so that the scores of unchanged agents
	// stay put while others come and go. A word that was corrected has its weight negated.
	best    int64
	weights []int64
}

// turn cuts a page that was fetched one too long down to size, and returns the cursor to the next, if there is one.
func (b *bookmark) turn(page []position, limit int) ([]position, string) {
	if len(page) <= limit {
		return page, ""
	}
	last := page[limit-1]
	var suffix string
	if len(last.text) > 0 {
		suffix = "." + base64.RawURLEncoding.EncodeToString(last.text)
	}
	return page[:limit], cursor.Encode(b.scope+suffix, append([]int64{last.number, last.seq, b.best}, b.weights...)...) + suffix
}

// read fills the bookmark from a cursor. An empty cursor leaves it at the first page.
func (b *bookmark) read(token string) error {
	if token == "" {
		return nil
	}
	b.after = &position{}
	values := []*int64{&b.after.number, &b.after.seq, &b.best}
	for i := range b.weights {
		values = append(values, &b.weights[i])
	}
	numbers, text, _ := strings.Cut(token, ".")
	var err error
	if b.after.text, err = base64.RawURLEncoding.DecodeString(text); err == nil {
		err = cursor.Decode(b.scope+token[len(numbers):], numbers, values...)
	}
	if err != nil || !b.inRange() {
		return &QueryError{cursor.ErrInvalid.Error()}
	}
	return nil
}

// inRange refuses numbers that no search gives out, since anyone can compute a cursor's check.
func (b *bookmark) inRange() bool {
	for _, weight := range b.weights {
		if weight < -maxWeight || weight > maxWeight {
			return false
		}
	}
	return b.best >= 0 && b.best <= math.MaxUint32
}
