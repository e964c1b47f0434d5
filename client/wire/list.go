package wire

// Sizes of a page.
const (
	DefaultLimit = 20
	MaxLimit     = 100
)

// CardList is one page of accepted cards.
type CardList struct {
	Cards      []ListedCard `json:"cards"`
	Total      int          `json:"total"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

// ListedCard is the accepted card of a listed agent, as it was served.
type ListedCard struct {
	ID   string `json:"id"`
	Body []byte `json:"bytes"`
}
