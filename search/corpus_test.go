//go:build corpus

package search

import (
	"encoding/csv"
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/client/wire"
)

// The data is ToolE (Yue Huang et al., github.com/HowieHwong/MetaTool, MIT): tools, and queries with the right tool for each.
func readToolE(t *testing.T) (*Index, [][]string) {
	t.Helper()
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(os.Getenv("AGENTDEX_CORPUS"), "relevance", name))
		if err != nil {
			t.Fatalf("set AGENTDEX_CORPUS to the folder of test data: %v", err)
		}
		return data
	}
	var tools map[string]string
	if err := json.Unmarshal(read("tools.json"), &tools); err != nil {
		t.Fatal(err)
	}
	var agents []wire.Agent
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		agents = append(agents, wire.Agent{ID: name, Card: card.Card{Name: name, Description: tools[name]}})
	}
	rows, err := csv.NewReader(strings.NewReader(string(read("queries.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return indexOf(agents...), rows[1:]
}

// meanGain is nDCG@5 over every second query, from the given one.
func meanGain(t *testing.T, ix *Index, queries [][]string, first int) float64 {
	t.Helper()
	var sum, count float64
	for i := first; i < len(queries); i += 2 {
		if rank := slices.Index(idsOf(t, mustSearch(t, ix, Query{Text: queries[i][0], Limit: 5}).Hits), queries[i][1]); rank >= 0 {
			sum += 1 / math.Log2(float64(rank+2))
		}
		count++
	}
	return sum / count
}

func TestRelevanceOnToolE(t *testing.T) {
	ix, queries := readToolE(t)
	tuning, heldOut := meanGain(t, ix, queries, 0), meanGain(t, ix, queries, 1)
	t.Logf("nDCG@5 on %d queries: %.4f; tuning half %.4f, held-out half %.4f", len(queries), (tuning+heldOut)/2, tuning, heldOut)
	if min(tuning, heldOut) < 0.55 {
		t.Error("nDCG@5 is below 0.55")
	}
}
