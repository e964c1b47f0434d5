package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/client"
	"github.com/agentdex-project/agentdex/client/wire"
)

func whole(title string) terminal.Column { return terminal.Column{Title: title} }

func upTo(limit int, title string) terminal.Column {
	return terminal.Column{Title: title, Limit: limit}
}

// table writes the words for none where there are no items.
func table[T any](p *terminal.Printer, items []T, none string, columns []terminal.Column, cells func(T) []string) {
	rows := make([][]string, len(items))
	for i, item := range items {
		rows[i] = cells(item)
	}
	if len(rows) > 0 {
		p.Table(columns, rows)
	} else if none != "" {
		p.Linef("%s", none)
	}
}

// SearchResult writes a page of agents, and any facets.
func SearchResult(p *terminal.Printer, result client.SearchResult) {
	for _, word := range slices.Sorted(maps.Keys(result.Corrections)) {
		p.Linef("Searched for %q in place of %q.", result.Corrections[word], word)
	}
	// A domain is never cut: its end says whose it is.
	columns := []terminal.Column{whole("ID"), upTo(36, "NAME"), whole("DOMAIN"), whole("SIGNATURE"), upTo(50, "TAGS")}
	table(p, result.Agents, "", columns, func(hit wire.Hit) []string {
		return []string{hit.ID, hit.Name, hit.Domain, string(hit.Signature.Status), list(hit.Tags)}
	})
	pageEnd(p, len(result.Agents), result.Total, "agent", result.NextCursor)
	for _, key := range slices.Sorted(maps.Keys(result.Facets)) {
		var counts []string
		for _, value := range result.Facets[key] {
			counts = append(counts, fmt.Sprintf("%s (%d)", value.Value, value.Count))
		}
		p.Field(key, list(counts))
	}
}

// Tags writes a page of tags.
func Tags(p *terminal.Printer, page wire.TagPage) {
	table(p, page.Tags, "", []terminal.Column{upTo(60, "TAG"), whole("AGENTS")}, func(tag wire.FacetValue) []string {
		return []string{cmp.Or(tag.Label, tag.Value), strconv.Itoa(tag.Count)}
	})
	pageEnd(p, len(page.Tags), page.Total, "tag", page.NextCursor)
}

// Worklist writes a page of agents, each with the reason that it needs looking after.
func Worklist(p *terminal.Printer, page wire.AgentPage) {
	columns := []terminal.Column{whole("ID"), upTo(30, "NAME"), whole("DOMAIN"), whole("STATUS"), upTo(100, "WHY")}
	table(p, page.Agents, "", columns, func(agent wire.Agent) []string {
		why := agent.StatusReason
		if agent.Waiting != nil && (why == "" || agent.Status == wire.Pending) {
			why = list(messages(agent.Waiting.Reasons))
		}
		if agent.Crawl != nil && len(agent.Crawl.Problem) > 0 {
			why = cmp.Or(why, agent.Crawl.Problem[0].Message)
		}
		return []string{agent.ID, agent.Name, agent.Domain, string(agent.Status), why}
	})
	pageEnd(p, len(page.Agents), page.Total, "agent", page.NextCursor)
}

// Audit writes a page of the audit log.
func Audit(p *terminal.Printer, page wire.AuditPage) {
	columns := []terminal.Column{whole("TIME"), whole("WHO"), whole("ACTION"), whole("SUBJECT"), whole("DETAIL")}
	table(p, page.Entries, "The audit log has no such entry.", columns, func(entry wire.AuditEntry) []string {
		return []string{when(entry.At), entry.Actor, entry.Action, entry.Subject, entry.Detail + remark(entry.Reason)}
	})
	nextPage(p, page.NextCursor)
}

// Blocks writes the blocked domains.
func Blocks(p *terminal.Printer, blocks wire.BlockPage) {
	table(p, blocks.Blocks, "No domain is blocked.", []terminal.Column{whole("DOMAIN"), whole("SINCE"), whole("REASON")}, func(block wire.Block) []string {
		return []string{block.Domain, when(block.CreatedAt), block.Reason}
	})
	nextPage(p, blocks.NextCursor)
}

// TrustedKeys writes each host's trusted keys.
func TrustedKeys(p *terminal.Printer, all wire.TrustedKeysPage) {
	columns := []terminal.Column{whole("DOMAIN"), whole("SIGNATURE"), whole("KEYS")}
	table(p, all.TrustedKeys, "No key is trusted.", columns, func(keys wire.TrustedKeys) []string {
		return []string{keys.Domain, cmp.Or(only(keys.Required, "required"), "optional"), keyIDs(keys.KeySet)}
	})
	nextPage(p, all.NextCursor)
}

func keyIDs(keySet []byte) string {
	var set struct {
		Keys []struct{ Kid string }
	}
	if json.Unmarshal(keySet, &set) != nil {
		return "(unreadable)"
	}
	ids := make([]string, len(set.Keys))
	for i, key := range set.Keys {
		ids[i] = cmp.Or(key.Kid, "(no kid)")
	}
	return list(ids)
}

// Tokens writes the named tokens.
func Tokens(p *terminal.Printer, tokens client.TokenList) {
	columns := []terminal.Column{whole("NAME"), whole("ROLE"), whole("GROUPS"), whole("EXPIRES"), whole("REVOKED")}
	table(p, tokens.Tokens, "There is no named token.", columns, func(token wire.Token) []string {
		return []string{token.Name, token.Role, list(token.Groups), whenOr(token.ExpiresAt, "never"), whenOr(token.RevokedAt, "")}
	})
}

// Webhooks writes the subscribers to the feed.
func Webhooks(p *terminal.Printer, hooks client.WebhookList) {
	columns := []terminal.Column{whole("ID"), whole("URL"), whole("FILTER"), whole("GROUPS"), whole("FAILURES"), whole("MAKER"), whole("UNTIL"), whole("PAUSED")}
	table(p, hooks.Webhooks, "There is no webhook.", columns, func(hook wire.Webhook) []string {
		failures := strconv.Itoa(hook.Failures) + remark(hook.LastError)
		return []string{hook.ID, hook.URL, hook.Filter, list(hook.Groups), failures, hook.CreatedBy, whenOr(hook.ExpiresAt, ""), hook.PausedReason}
	})
}
