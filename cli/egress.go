package cli

import (
	"net/url"

	"github.com/agentdex-project/agentdex/crawler/egress"
)

// EgressFlags say how cards and keys are fetched.
type EgressFlags struct {
	EgressProxy  string   `placeholder:"URL" help:"Fetch through this HTTP or HTTPS proxy, by CONNECT."`
	CAFile       string   `name:"ca-file" placeholder:"FILE" help:"Also trust the root certificates in this PEM file."`
	AllowPrivate []string `placeholder:"HOST" help:"Private hosts, *.suffixes, addresses or CIDRs that may be fetched. Repeat it, or separate with commas."`
}

// Options turns the flags into the settings of an egress client. Its errors are misuse.
func (f EgressFlags) Options(userAgent string) (egress.Options, error) {
	options := egress.Options{UserAgent: userAgent}
	var err error
	if f.EgressProxy != "" {
		// The value may hold a password, so it is not quoted.
		if options.Proxy, err = url.Parse(f.EgressProxy); err != nil || !isWebURL(options.Proxy) {
			return egress.Options{}, misusef("--egress-proxy must be an http:// or https:// URL, such as http://proxy.corp:3128")
		}
	}
	if options.AllowPrivate, err = egress.ParseAllowlist(f.AllowPrivate); err != nil {
		return egress.Options{}, misusef("--allow-private: %w", err)
	}
	if f.CAFile != "" {
		if options.RootCAs, err = egress.LoadRoots(f.CAFile); err != nil {
			return egress.Options{}, Misuse(err)
		}
	}
	return options, nil
}

func isWebURL(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}
