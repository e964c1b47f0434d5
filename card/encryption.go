package card

import (
	"net"
	"slices"
	"strings"
)

// protection is what an address says of its transport, from the weakest up.
type protection int

const (
	plaintext protection = iota
	// unstated leaves the choice to the client, as a bare gRPC host and port do.
	unstated
	encrypted
)

var schemeProtection = map[string]protection{
	"http": plaintext, "ws": plaintext, "grpc": plaintext, "mqtt": plaintext, "amqp": plaintext, "nats": plaintext, "tcp": plaintext,
	"https": encrypted, "wss": encrypted, "grpcs": encrypted, "mqtts": encrypted, "amqps": encrypted, "tls": encrypted, "quic": encrypted,
}

func protectionOf(address string) protection {
	if scheme, _, isURL := strings.Cut(address, "://"); isURL {
		if known, ok := schemeProtection[strings.ToLower(scheme)]; ok {
			return known
		}
		return unstated
	}
	switch _, port, _ := net.SplitHostPort(address); port {
	case "", "443": // gRPC's default port is 443
		return encrypted
	case "80":
		return plaintext
	default:
		return unstated
	}
}

// addressUse is an address, and what a client takes it for. Of several for one purpose, a client takes the first.
type addressUse struct{ purpose, address string }

func endpointUses(c Card) (uses []addressUse) {
	for _, endpoint := range c.Interfaces {
		for _, purpose := range []string{"any", endpoint.Binding, endpoint.Binding + " " + endpoint.ProtocolVersion} {
			uses = append(uses, addressUse{purpose, endpoint.URL})
		}
	}
	return uses
}

func authUses(c Card) (uses []addressUse) {
	for _, scheme := range c.Auth.Schemes {
		uses = append(uses, addressUse{scheme.Name, scheme.MetadataURL})
		for _, flow := range scheme.Flows {
			prefix := scheme.Name + " " + flow.Type
			uses = append(uses,
				addressUse{prefix + " authorization", flow.AuthorizationURL},
				addressUse{prefix + " device", flow.DeviceAuthorizationURL},
				addressUse{prefix + " token", flow.TokenURL},
				addressUse{prefix + " refresh", flow.RefreshURL})
		}
	}
	return slices.DeleteFunc(uses, func(use addressUse) bool { return use.address == "" })
}

func (r *reasons) checkEncryption(accepted, next Card) {
	var shown, sites []string
	for _, usesOf := range []func(Card) []addressUse{endpointUses, authUses} {
		before, after := usesOf(accepted), usesOf(next)
		for _, address := range slices.Concat(downgraded(before, after), addedPlaintext(before, after)) {
			shown = append(shown, quoteURL(address).String())
			sites = append(sites, siteOf(address))
		}
	}
	r.add(RiskPlaintext, sites, "An endpoint or an authentication URL is newly without TLS: %s.", listed(shown))
}

// downgraded returns the addresses that a client would now take in place of a better protected one.
func downgraded(before, after []addressUse) (addresses []string) {
	taken := firstByPurpose(before)
	for purpose, address := range firstByPurpose(after) {
		if old, existed := taken[purpose]; existed && protectionOf(address) < protectionOf(old) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func firstByPurpose(uses []addressUse) map[string]string {
	first := map[string]string{}
	for _, use := range slices.Backward(uses) {
		first[use.purpose] = use.address
	}
	return first
}

// addedPlaintext returns the new plaintext addresses, unless all were plaintext and there was nothing to lose.
func addedPlaintext(before, after []addressUse) (addresses []string) {
	known := map[string]bool{}
	allPlaintext := len(before) > 0
	for _, use := range before {
		known[use.address] = true
		allPlaintext = allPlaintext && protectionOf(use.address) == plaintext
	}
	if allPlaintext {
		return nil
	}
	for _, use := range after {
		if !known[use.address] && protectionOf(use.address) == plaintext {
			addresses = append(addresses, use.address)
		}
	}
	return addresses
}
