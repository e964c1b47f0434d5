package oidc

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
)

// claims are a token's, or an object among them.
type claims map[string]json.RawMessage

// find returns the claim of a name, or else of a path such as realm_access.roles, whose steps may hold dots too.
func (c claims) find(path string) (json.RawMessage, bool) {
	if value, ok := c[path]; ok {
		return value, true
	}
	for i, char := range path {
		var inner claims
		if char != '.' || json.Unmarshal(c[path[:i]], &inner) != nil {
			continue
		}
		if value, ok := inner.find(path[i+1:]); ok {
			return value, true
		}
	}
	return nil, false
}

// leavesOut reports whether the issuer says that a claim did not fit into the token, as Entra does past 200 groups.
func (c claims) leavesOut(name string) bool {
	_, isElsewhere := c.find("_claim_names." + name)
	hasUnlistedGroups := name == "groups" && string(c["hasgroups"]) == "true"
	return isElsewhere || hasUnlistedGroups
}

// groupsOf returns a subject's groups, and a warning for it where they are known to be missing.
func (i *Issuer) groupsOf(subject string, c claims) (groups []string, warning string) {
	name := i.config.GroupsClaim
	if claim, ok := c.find(name); ok {
		return readGroups(claim), ""
	}
	if c.leavesOut(name) {
		if i.isFirstReport(subject) {
			slog.Warn("the OIDC issuer left a caller's groups out of the token because there are too many (_claim_names), so they give no role; "+
				"have it send only the groups assigned to this application, or use app roles with --oidc-groups-claim=roles", "subject", subject, "claim", name)
		}
		return nil, fmt.Sprintf("the identity provider left the claim %q out of your token because you are in too many groups (_claim_names overflow), "+
			"so none of them counts here; ask its administrator to send only the groups assigned to this application", name)
	}
	if i.mapsGroups() && i.isFirstReport("") {
		slog.Warn("an OIDC token lacks the claim that --oidc-groups-claim names, so no group gives it a role; "+
			"if its holder is in a group, check that flag and --oidc-scope", "subject", subject, "claim", name)
	}
	return nil, ""
}

func (i *Issuer) mapsGroups() bool {
	for group := range i.config.Roles {
		if group != everyone {
			return true
		}
	}
	return false
}

// isFirstReport keeps each request from adding the same line to the log.
func (i *Issuer) isFirstReport(key string) bool {
	seen, _ := i.reported.ContainsOrAdd(key, struct{}{})
	return !seen
}

// readGroups reads a list, or the bare string that some issuers send for one group.
func readGroups(claim json.RawMessage) []string {
	var (
		groups []string
		single string
	)
	if json.Unmarshal(claim, &groups) != nil && json.Unmarshal(claim, &single) == nil {
		groups = []string{single}
	}
	return slices.DeleteFunc(groups, func(group string) bool { return group == "" })
}
