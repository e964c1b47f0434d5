package verify

import (
	"net/url"
	"slices"
	"strings"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/card/jsontree"
)

const (
	defaultKeySetPath = "/.well-known/jwks.json"
	maxKeyURLBytes    = 2048
)

// origin is a normalised host name with its port, which is "" for 443.
type origin struct{ name, port string }

func parseOrigin(hostPort string) (origin, bool) {
	u := url.URL{Host: hostPort}
	name, err := card.NormalizeHost(u.Hostname())
	o := origin{name: name, port: u.Port()}
	if o.port == "443" {
		o.port = ""
	}
	return o, err == nil && name != ""
}

func (o origin) String() string {
	host := o.name
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if o.port != "" {
		host += ":" + o.port
	}
	return host
}

// vouchesFor reports whether o may publish keys for cards on host: it is that host or a parent
// within the registrable domain. Another port could be another party's, so only 443 is added.
func (o origin) vouchesFor(host origin) bool {
	if o.port != "" && o.port != host.port {
		return false
	}
	return card.IsWithin(host.name, o.name)
}

// origins returns the hosts that count as the card's own.
func (v Verifier) origins() []origin {
	host, ok := parseOrigin(v.Host)
	if !ok {
		return nil
	}
	if v.FinalHost != "" {
		if final, ok := parseOrigin(v.FinalHost); ok && final != host && card.ShareDomain(final.name, host.name) {
			return []origin{host, final}
		}
	}
	return []origin{host}
}

// keyURLs returns where an entry's key may be looked up. A refused jku is never repeated whole: it may hold a password.
func keyURLs(e entry, hosts []origin) ([]string, *problem) {
	if len(hosts) == 0 {
		return nil, keyURLRefused.at(e.pointer, "the card's host is not known, so no key set counts as its own")
	}
	if !isSet(e.jku) || (e.jku.Kind == jsontree.String && e.jku.Text == "") {
		var urls []string
		for _, host := range hosts {
			urls = append(urls, "https://"+host.String()+defaultKeySetPath)
		}
		return urls, nil
	}
	u, ok := parseKeyURL(e.jku.Str())
	if !ok {
		return nil, keyURLRefused.at(e.pointer, "its jku is not an HTTPS URL of at most %d bytes without a user name", maxKeyURLBytes)
	}
	keyHost, ok := parseOrigin(u.Host)
	if !ok || !slices.ContainsFunc(hosts, keyHost.vouchesFor) {
		return nil, keyURLRefused.at(e.pointer, "its jku is on %q, which is neither %s nor a parent domain", clip(u.Host), hosts[0])
	}
	u.Host = keyHost.String()
	u.Fragment = ""
	return []string{u.String()}, nil
}

func parseKeyURL(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && len(text) <= maxKeyURLBytes && u.Scheme == "https" && u.User == nil && u.Host != ""
}
