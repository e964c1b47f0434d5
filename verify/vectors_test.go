package verify

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentdex-project/agentdex/card"
)

func TestEveryVectorGetsItsVerdictFormAndPaths(t *testing.T) {
	vectors := loadVectors(t)
	if len(vectors) != 144 {
		t.Fatalf("found %d vectors, want 144", len(vectors))
	}
	for _, v := range vectors {
		t.Run(v.name, func(t *testing.T) {
			tree := treeOf(v.body)
			result := v.verifier().Verify(t.Context(), tree)
			got := result.Signature
			if string(got.Status) != v.status || result.Unreachable {
				t.Fatalf("got %+v, want %s", result, v.status)
			}
			if diff := cmp.Diff(v.unsignedPaths, got.UnsignedPaths); diff != "" {
				t.Errorf("unsigned paths (-want +got):\n%s", diff)
			}
			if _, stops := card.FirstError(result.Findings); stops != (got.Status == card.Invalid) {
				t.Errorf("%s with findings %+v", got.Status, result.Findings)
			}
			payloadOf := func(name string) string {
				if formIndex(name) < 0 {
					return ""
				}
				return string(must(forms[formIndex(name)].build(withoutSignatures(tree.Root))).bytes)
			}
			if payloadOf(got.Form) != payloadOf(v.form) || formIndex(got.Form) > formIndex(v.form) {
				t.Errorf("form is %q, want %q or an earlier one with the same bytes", got.Form, v.form)
			}
		})
	}
}

func TestDocsListEveryFindingCode(t *testing.T) {
	var documented, defined []string
	row := regexp.MustCompile("(?m)^\\| `(signature-[a-z-]+)` \\| (\\w+) \\| (\\w+) \\|")
	for _, m := range row.FindAllStringSubmatch(string(must(os.ReadFile("../docs/signatures.md"))), -1) {
		documented = append(documented, fmt.Sprint(m[1:]))
	}
	for _, c := range causes {
		defined = append(defined, fmt.Sprint([]string{c.code, string(c.level()), string(c.verdict)}))
	}
	slices.Sort(documented)
	slices.Sort(defined)
	if diff := cmp.Diff(defined, documented); diff != "" {
		t.Errorf("docs/signatures.md (-code +docs):\n%s", diff)
	}
}
