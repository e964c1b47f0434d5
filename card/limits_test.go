package card

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// numbered joins count different items, each the format with its number.
func numbered(format string, count int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func TestCardIsRefusedJustPastALimitAndStillOpensWhereStored(t *testing.T) {
	// Each shape takes the number of values, of which the rest of the card has a few already.
	for name, test := range map[string]struct {
		limit   int
		members func(count int) string
		phrase  string
	}{
		"tags of a skill":     {MaxTags, func(n int) string { return `"skills":[{"tags":[` + numbered(`"t%d"`, n) + `]}]` }, "2000 different tags"},
		"tags of the card":    {MaxTags, func(n int) string { return `"skills":[],"Tags":[` + numbered(`%d`, n) + `]` }, "different tags"},
		"tags with commas":    {MaxTags, func(n int) string { return `"skills":{"a":{"tags":"` + numbered(`t%d`, n) + `"}}` }, "different tags"},
		"tags as objects":     {MaxTags, func(n int) string { return `"skills":{"id":"a","tags":[` + numbered(`{"name":"t%d"}`, n) + `]}` }, "different tags"},
		"repeated tags":       {MaxValues, func(n int) string { return `"skills":[{"tags":"` + strings.Repeat("t,", n-1) + `t"}]` }, "repeats its tags"},
		"long tags":           {MaxWordBytes, func(n int) string { return `"tags":["a","` + strings.Repeat("t", n-1) + `"]` }, "256 KiB"},
		"default modes":       {MaxModes, func(n int) string { return `"default_input_modes":[` + numbered(`"a/%d"`, n) + `]` }, "200 different modes"},
		"modes of each skill": {MaxModes, func(n int) string { return `"skills":[` + numbered(`{"outputModes":["a/%d"]}`, n) + `]` }, "different modes"},
		"extensions": {MaxExtensions, func(n int) string {
			return `"skills":[],"capabilities":{"extensions":[` + numbered(`{"uri":"urn:%d"}`, n) + `]}`
		}, "201 extensions"},
		"schemes": {MaxAuthValues, func(n int) string { return `"securitySchemes":[` + numbered(`"s%d"`, n-1) + `]` }, "10,000 values"},
		"scopes":  {MaxAuthValues, func(n int) string { return `"skills":[{"security":[{"a":"` + numbered(`s%d`, n-2) + `"}]}]` }, "10,000 values"},
		"items":   {MaxValues, func(n int) string { return `"skills":[],"x":[` + numbered(`"%d"`, n-5) + `]` }, "50,000 JSON values"},
		"members": {MaxValues, func(n int) string { return `"skills":[],"x":{` + numbered(`"%d":"a"`, n-5) + `}` }, "50,000 JSON values"},
	} {
		t.Run(name, func(t *testing.T) {
			body := func(count int) []byte {
				return []byte(`{"name":"a","protocolVersion":"1.0",` + test.members(count) + `}`)
			}
			mustParse(t, body(test.limit))
			_, err := Parse(body(test.limit + 1))
			refusal, refused := errors.AsType[*Refusal](err)
			if !refused || refusal.Code != "too-many-values" || !strings.Contains(refusal.Message, test.phrase) {
				t.Fatalf("got %v, want a refusal with %q", err, test.phrase)
			}
			if _, err := ParseStored(body(test.limit + 1)); err != nil {
				t.Fatal(err)
			}
		})
	}
}
