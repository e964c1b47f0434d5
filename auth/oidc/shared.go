package oidc

import (
	"net/url"
	"slices"
	"strings"
)

// sharedHosts issue tokens to anyone who signs up, under any path.
var sharedHosts = []string{
	"accounts.google.com", "gitlab.com", "github.com", "codeberg.org", "huggingface.co", "agent.buildkite.com", "app.terraform.io",
	"api.pulumi.com", "oauth2.sigstore.dev", "issuer.enforce.dev", "login.live.com", "appleid.apple.com", "account.apple.com",
	"facebook.com", "linkedin.com", "slack.com", "discord.com", "id.twitch.tv", "api.login.yahoo.com", "paypal.com", "orcid.org",
	"login.salesforce.com", "test.salesforce.com",
}

// sharedRoots do so without a path. With one, they stand for a single customer.
var sharedRoots = []string{"token.actions.githubusercontent.com", "oidc.vercel.com", "oidc.circleci.com"}

// entraHosts take a tenant as the first step of the path.
var entraHosts = []string{
	"login.microsoftonline.com", "login.microsoft.com", "login.windows.net", "sts.windows.net",
	"login.microsoftonline.us", "login.partner.microsoftonline.cn", "login.chinacloudapi.cn",
}

// sharedTenants are not one organisation's. The id is that of all personal Microsoft accounts.
var sharedTenants = []string{"", "common", "organizations", "consumers", "{tenantid}", "9188040d-6c67-4c5b-b112-36a304b66dad"}

// isShared reports whether an issuer is one that is well known to give tokens to strangers.
func isShared(issuer string) bool {
	address, err := url.Parse(strings.ToLower(issuer))
	if err != nil {
		return false
	}
	host := strings.TrimPrefix(strings.TrimSuffix(address.Hostname(), "."), "www.")
	tenant, _, _ := strings.Cut(strings.TrimLeft(address.Path, "/"), "/")
	switch {
	case slices.Contains(sharedRoots, host):
		return tenant == ""
	case slices.Contains(entraHosts, host):
		return slices.Contains(sharedTenants, tenant)
	}
	return slices.Contains(sharedHosts, host)
}
