package manifest

import (
	"errors"
	"net/url"
)

// ErrNoEntry says that a document was read, and holds no inline card under the identifier.
var ErrNoEntry = errors.New("the manifest no longer holds this card")

// InlineCard returns the bytes of the card that a document, served at base, holds under an identifier.
// Any error but ErrNoEntry says why the document cannot be read.
func InlineCard(document []byte, base *url.URL, identifier string) ([]byte, error) {
	parsed, err := Parse(document, base)
	if err != nil {
		parsed = ParsePage(nil, document, base)
	}
	// A page without entries may be an error page in the manifest's place, which says nothing of the card.
	switch {
	case err == nil || len(parsed.Agents) > 0:
	case IsPage(document):
		return nil, errors.New("the document is a web page with no ARD entries: put the card back")
	default:
		return nil, err
	}
	for _, entry := range parsed.Agents {
		if entry.URL == nil && entry.Identifier == identifier {
			return entry.Data, nil
		}
	}
	return nil, ErrNoEntry
}
