package ard

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"
	"github.com/tidwall/gjson"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

const (
	namespace = "https://agenticresourcediscovery.org/ns#"
	termType  = "type"
)

// keys maps ARD's terms to the registry's. Every agent has the same type, so that term has no key.
var keys = map[string]wire.Key{
	termType: "", "tags": wire.KeyTag, "capabilities": wire.KeySkill, "publisher": wire.KeyDomain, "version": wire.KeyVersion,
}

var errTooManyValues = httpmsg.Invalid("the filter has more than the limit of %d values; split it into several", search.MaxFilterValues)

// query is what Search and Explore share.
type query struct {
	Context jsontext.Value    `json:"@context"`
	Text    string            `json:"text"`
	Filter  map[string]Values `json:"filter"`
}

// Values are the alternatives of one filter key. In JSON, one string stands for a list of one.
type Values []string

// UnmarshalJSON reads a string or an array of strings.
func (v *Values) UnmarshalJSON(data []byte) error {
	if jsontext.Value(data).Kind() == '"' {
		*v = make(Values, 1)
		return json.Unmarshal(data, &(*v)[0])
	}
	return json.Unmarshal(data, (*[]string)(v))
}

func readRequest[T any](c echo.Context, request *T) error {
	body, err := httpmsg.ReadQuery(c)
	if err != nil {
		return err
	}
	return httpmsg.Query.Decode(body, request)
}

// resolve returns the registry's key for a term, which may be written as an IRI or with a prefix of the query's context.
func (q query) resolve(name string) (wire.Key, error) {
	term := name
	if short, local, prefixed := strings.Cut(name, ":"); prefixed {
		for _, context := range gjson.ParseBytes(q.Context).Array() {
			if iri := context.Get(gjson.Escape(short)).Str; iri != "" {
				term = iri + local
			}
		}
		term = strings.TrimPrefix(term, namespace)
	}
	key, supported := keys[term]
	if !supported {
		return "", httpmsg.Invalid("the term %.100q is not supported; use %s", name, strings.Join(slices.Sorted(maps.Keys(keys)), ", "))
	}
	return key, nil
}

// filter means OR within a key and AND across keys.
func (q query) filter() (filter search.Filter, err error) {
	count := 0
	for _, name := range slices.Sorted(maps.Keys(q.Filter)) {
		count += max(len(q.Filter[name]), 1)
		if count > search.MaxFilterValues {
			return nil, errTooManyValues
		}
		key, err := q.resolve(name)
		if err != nil {
			return nil, err
		}
		if clause, narrows := clauseOf(key, q.Filter[name]); narrows {
			filter = append(filter, clause)
		}
	}
	return filter, nil
}

// clauseOf gives the empty clause, which no agent meets, for types other than an agent's.
func clauseOf(key wire.Key, values Values) (clause search.Clause, narrows bool) {
	if key == keys[termType] {
		return search.Clause{}, len(values) > 0 && !slices.Contains(values, AgentType) && !slices.ContainsFunc(values, manifest.IsAgentType)
	}
	for _, value := range values {
		if key == wire.KeyDomain {
			clause = append(clause, search.NewTerm(search.KeyPublisher, value))
			value = domainOf(value)
		}
		clause = append(clause, search.NewTerm(key, value))
	}
	return clause, len(values) > 0
}

// pageSize gives a smaller page than was asked for rather than an error, as ARD's schema sets no maximum.
func pageSize(name string, asked, usual int) (int, error) {
	switch {
	case asked < 0:
		return 0, httpmsg.Invalid("%s cannot be negative", name)
	case asked == 0:
		return usual, nil
	}
	return min(asked, wire.MaxLimit), nil
}
