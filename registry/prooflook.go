package registry

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/crawler"
	"github.com/agentdex-project/agentdex/crawler/egress"
	"github.com/agentdex-project/agentdex/store"
)

// look is one search for a proof's value, by one method.
type look struct {
	method string
	found  bool
	// unsure is set where no definite answer came.
	unsure bool
	// report names what was asked and what was there.
	report string
}

type looks []look

func (r *Registry) lookForProof(ctx context.Context, proof store.Proof) looks {
	inDNS := r.lookInDNS(ctx, proof)
	if inDNS.found {
		return looks{inDNS}
	}
	return looks{inDNS, r.lookInFile(ctx, proof)}
}

func (r *Registry) lookInDNS(ctx context.Context, proof store.Proof) look {
	name := proofLabel + proof.Domain
	records, err := r.egress.LookupTXT(ctx, name)
	if err != nil {
		return look{method: "dns", unsure: true, report: fmt.Sprintf("Asked DNS for TXT %v", err)}
	}
	text := strings.Join(records, " ")
	return look{method: "dns", found: holds(text, proof.Value), report: fmt.Sprintf("Asked DNS for TXT %s and found %s.", name, quoteFound(text))}
}

// lookInFile follows no redirect: whoever controls the target need not control the domain.
func (r *Registry) lookInFile(ctx context.Context, proof store.Proof) look {
	address := proofFileURL(proof.Domain)
	response, err := r.egress.Do(ctx, egress.Request{URL: address, Private: proof.PrivateNetwork, NoRedirects: true})
	switch {
	case err != nil:
		return look{method: "file", unsure: true, report: fmt.Sprintf("Asked for the file: %v", err)}
	case response.Status != http.StatusOK:
		unsure := response.Status == http.StatusTooManyRequests || response.Status >= http.StatusInternalServerError || crawler.IsBotChallenge(response)
		return look{method: "file", unsure: unsure, report: fmt.Sprintf("Asked for %s and got status %d; it must be 200, with no redirect.", address, response.Status)}
	}
	text := string(response.Body)
	return look{method: "file", found: holds(text, proof.Value), report: fmt.Sprintf("Asked for %s and found %s.", address, quoteFound(text))}
}

// holds allows for a byte order mark, and for quotes pasted along with the value.
func holds(text, value string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool { return strings.Trim(word, "\ufeff\"'") == value })
}

func quoteFound(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return "nothing"
	}
	return `"` + egress.Printable(text) + `"`
}

// found returns the method that found the value, or "".
func (l looks) found() string {
	if last := l[len(l)-1]; last.found {
		return last.method
	}
	return ""
}

func (l looks) absentFrom(method string) bool {
	return slices.ContainsFunc(l, func(one look) bool { return one.method == method && !one.found && !one.unsure })
}

func (l looks) String() string {
	reports := make([]string, len(l))
	for i, one := range l {
		reports[i] = one.report
	}
	return strings.Join(reports, " ")
}
