package ard

import (
	"math"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/auth"
	"github.com/agentdex-project/agentdex/search"
)

const searchPageSize = 10

type searchRequest struct {
	Query      query  `json:"query"`
	Federation string `json:"federation"`
	PageSize   int    `json:"pageSize"`
	PageToken  string `json:"pageToken"`
}

type searchResponse struct {
	Results   []result `json:"results"`
	Referrals []entry  `json:"referrals,omitzero"`
	PageToken string   `json:"pageToken,omitzero"`
}

type result struct {
	Entry  entry  `json:",embed"`
	Score  int    `json:"score"`
	Source string `json:"source"`
}

func (s *server) search(c echo.Context, caller auth.Caller) error {
	var request searchRequest
	if err := readRequest(c, &request); err != nil {
		return err
	}
	q, err := request.query()
	if err != nil {
		return err
	}
	found, err := s.Registry.Search(caller, q)
	if err != nil {
		return err
	}
	defer found.Release()
	response := s.resultsOf(found)
	if request.Federation == "referrals" {
		response.Referrals = s.referrals
	}
	return answer(c, &response)
}

func (r searchRequest) query() (q search.Query, err error) {
	if strings.TrimSpace(r.Query.Text) == "" {
		return q, httpmsg.Invalid("query.text is required; to browse without text, use GET /ard/agents")
	}
	if !slices.Contains([]string{"", "auto", "referrals", "none"}, r.Federation) {
		return q, httpmsg.Invalid("federation cannot be %.40q; use auto, referrals or none", r.Federation)
	}
	q = search.Query{Text: r.Query.Text, Cursor: r.PageToken, WithQueries: true}
	if q.Limit, err = pageSize("pageSize", r.PageSize, searchPageSize); err != nil {
		return q, err
	}
	q.Filter, err = r.Query.filter()
	return q, err
}

// resultsOf scores each hit against the best of the whole query, so that scores keep falling across pages.
func (s *server) resultsOf(found search.Result) searchResponse {
	response := searchResponse{Results: make([]result, len(found.Hits)), PageToken: found.NextCursor}
	for i, hit := range found.Hits {
		response.Results[i] = result{Entry: s.hitEntry(hit), Source: s.source}
		if found.MaxScore > 0 {
			response.Results[i].Score = int(math.Round(100 * hit.Score / found.MaxScore))
		}
	}
	return response
}
