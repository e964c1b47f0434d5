package ard

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/card/manifest"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/search"
)

type listResponse struct {
	Items     []entry `json:"items"`
	Total     int     `json:"total"`
	PageToken string  `json:"pageToken,omitzero"`
}

var (
	listParameters = []string{"filter", "orderBy", "pageSize", "pageToken"}
	// ascending is keyed by the fields of orderBy, in lower case and without underscores.
	ascending = map[string]search.SortKey{
		"createdat":   {Sort: wire.SortRelevance},
		"name":        {Sort: wire.SortName},
		"displayname": {Sort: wire.SortName},
		"updatedat":   {Sort: wire.SortUpdated, Reversed: true},
	}
	// condition matches the first "term = 'a,b'" of an expression, and the AND after it.
	condition = regexp.MustCompile(`^([\w.]+)\s*([=:]|[<>!]=?)\s*(?:'([^']*)'|"([^"]*)"|([^\s'"]+))(?:\s+(?i:AND)\s+|$)`)
)

func (s *server) list(c echo.Context, caller auth.Caller) error {
	q, err := listQuery(c.Request().URL.RawQuery)
	if err != nil {
		return err
	}
	found, err := s.Registry.Search(caller, q)
	if err != nil {
		return err
	}
	response := listResponse{Total: found.Total, PageToken: found.NextCursor}
	for _, hit := range found.Hits {
		response.Items = append(response.Items, s.hitEntry(hit))
	}
	return answerCacheable(c, caller, &response)
}

func listQuery(rawQuery string) (q search.Query, err error) {
	if len(rawQuery) > search.MaxQueryLength {
		return q, httpmsg.Invalid("the query is longer than the limit of %d characters; shorten it", search.MaxQueryLength)
	}
	values, err := url.ParseQuery(rawQuery)
	if err != nil {
		return q, httpmsg.Invalid("the query cannot be decoded; percent-encode its values")
	}
	for name, given := range values {
		if !slices.Contains(listParameters, name) || len(given) > 1 {
			return q, httpmsg.Invalid("the parameter %.40q is unknown or repeated; give each of %s once at most", name, strings.Join(listParameters, ", "))
		}
	}
	size, err := strconv.Atoi(cmp.Or(values.Get("pageSize"), "0"))
	if err != nil {
		return q, httpmsg.Invalid("pageSize must be a whole number")
	}
	q = search.Query{Cursor: values.Get("pageToken"), WithQueries: true}
	if err := setOrder(&q, values.Get("orderBy")); err != nil {
		return q, err
	}
	if q.Limit, err = pageSize("pageSize", size, wire.DefaultLimit); err != nil {
		return q, err
	}
	q.Filter, err = parseExpression(values.Get("filter"))
	return q, err
}

// setOrder reads fields separated by commas, each with an optional ASC or DESC.
func setOrder(q *search.Query, orderBy string) error {
	if strings.TrimSpace(orderBy) == "" {
		return nil
	}
	var keys []search.SortKey
	for part := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(orderBy, "_", "")), ",") {
		field, direction, _ := strings.Cut(strings.Join(strings.Fields(part), " "), " ")
		key, known := ascending[field]
		isRepeat := slices.ContainsFunc(keys, func(earlier search.SortKey) bool { return earlier.Sort == key.Sort })
		if !known || isRepeat || !slices.Contains([]string{"", "asc", "desc"}, direction) {
			return httpmsg.Invalid("orderBy cannot be %.60q; give each of displayName, createdAt and updatedAt once at most, as in displayName, createdAt DESC", orderBy)
		}
		if direction == "desc" {
			key.Reversed = !key.Reversed
		}
		keys = append(keys, key)
	}
	if len(keys) == 1 && !keys[0].Reversed {
		q.Sort = keys[0].Sort // the index keeps this order, and finds any page of it at once
	} else {
		q.SortKeys = keys
	}
	return nil
}

// parseExpression reads conditions joined by AND, in which commas mean OR.
func parseExpression(expression string) (filter search.Filter, err error) {
	count := 0
	for rest := strings.TrimSpace(expression); rest != ""; {
		match := condition.FindStringSubmatch(rest)
		if match == nil {
			return nil, httpmsg.Invalid("the filter cannot be read from %.40q on; write it as tags = 'a,b' AND publisherId = 'acme.com'", rest)
		}
		term := match[1]
		operator := match[2]
		values := strings.Split(match[3]+match[4]+match[5], ",")
		if term == "publisherId" {
			term = "publisher"
		}
		count += len(values)
		if count > search.MaxFilterValues {
			return nil, errTooManyValues
		}
		key, err := query{}.resolve(term)
		if err != nil {
			return nil, err
		}
		if operator != "=" && operator != ":" {
			return nil, httpmsg.Invalid("%s can be compared only with =", match[1])
		}
		if clause, narrows := clauseOf(key, values); narrows {
			filter = append(filter, clause)
		}
		rest = rest[len(match[0]):]
	}
	return filter, nil
}

// retrieve reads the identifier from the request's own path, which has been decoded exactly once.
func (s *server) retrieve(c echo.Context, caller auth.Caller) error {
	if err := s.Registry.Authorize(caller); err != nil {
		return err
	}
	identifier, _ := manifest.ParseIdentifier(strings.TrimPrefix(c.Request().URL.Path, "/ard/agents/"))
	if !manifest.IsIdentifier(identifier) {
		return httpmsg.Invalid("%.100q is not an ARD identifier, which has the form urn:air:PUBLISHER:NAME", identifier)
	}
	if i := slices.IndexFunc(s.own, func(e entry) bool { return e.Identifier == identifier }); i >= 0 {
		return answerCacheable(c, caller, &s.own[i])
	}
	agent, err := Find(c.Request().Context(), s.Registry, caller, identifier)
	if err != nil {
		return err
	}
	return answerCacheable(c, caller, new(s.completeEntry(agent)))
}
