package main

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/agentdex-project/agentdex/auth/oidc"
	"github.com/agentdex-project/agentdex/cli"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

type oidcFlags struct {
	Issuer       string   `placeholder:"URL" help:"Accept bearer JWTs from this issuer."`
	Audience     string   `placeholder:"NAME" help:"The audience that they must name. By default, the client id."`
	ClientID     string   `name:"client-id" placeholder:"ID" help:"Lets curators sign in to the catalogue through the issuer."`
	ClientSecret string   `placeholder:"SECRET" help:"The client's secret, if it has one."`
	Scope        []string `placeholder:"SCOPE" help:"Scopes to ask for at sign-in, beside openid."`
	GroupsClaim  string   `default:"groups" help:"The claim that lists a caller's groups, or a path to it such as realm_access.roles."`
	Role         []string `placeholder:"GROUP=ROLE" sep:"none" help:"The role of a group's members; commas separate several. The group * is everyone whom your own issuer knows."`
}

// issuer returns nil where there is none.
func (f oidcFlags) issuer(network cli.EgressFlags, userAgent string) (issuer *oidc.Issuer, err error) {
	if f.Issuer == "" {
		if f.Audience != "" || f.ClientID != "" || len(f.Role) > 0 {
			err = errors.New("the --oidc-* flags need --oidc-issuer")
		}
		return issuer, err
	}
	address, err := url.Parse(f.Issuer)
	if err != nil || address.Host == "" {
		return nil, errors.New("--oidc-issuer must be a URL, such as https://login.acme.com")
	}
	// The operator named this host, so it may be internal without being opened to registrations.
	network.AllowPrivate = append([]string{address.Hostname()}, network.AllowPrivate...)
	options, err := network.Options(userAgent)
	if err != nil {
		return nil, err
	}
	roles, err := oidc.ParseRoles(f.Role)
	if err != nil {
		return nil, fmt.Errorf("--oidc-role %w", err)
	}
	return oidc.New(oidc.Config{
		Issuer: f.Issuer, Audience: f.Audience, ClientID: f.ClientID, ClientSecret: f.ClientSecret, Scopes: f.Scope,
		GroupsClaim: f.GroupsClaim, Roles: roles, Client: egress.New(options).HTTPClient(true),
	})
}
