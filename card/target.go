package card

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The paths at which a domain serves its card.
const (
	WellKnownPath = "/.well-known/agent-card.json"
	LegacyPath    = "/.well-known/agent.json"
)

const maxURLLength = 2048

var (
	errUserName = errors.New("the address has a user name or password: remove it, and give fetch credentials separately")

	errSecret = errors.New("the address holds what looks like a secret, and a card's address is shown to others: " +
		"remove it, and give it as fetch credentials instead (agentdex register --credentials-file)")

	schemePrefix  = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):(//|[^0-9]|$)`)
	percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}`)
	defaultPorts  = map[string]int{"http": 80, "https": 443}
)

// Target is where a card is to be fetched.
type Target struct {
	// URL is the card's address. For a domain it has the newer well-known path.
	URL *url.URL
	// Host is the result of NormalizeHost.
	Host     string
	IsDomain bool
	// Entry, where it is set, is the identifier under which the ARD manifest at URL holds the card.
	Entry string
}

// ParseTarget reads a domain or a card's URL, as a person would type it. It refuses one that holds a secret.
func ParseTarget(input string) (Target, error) {
	target, err := ParseStoredTarget(input)
	if err == nil && Mask(input) != input {
		return Target{}, errSecret
	}
	return target, err
}

// ParseStoredTarget is ParseTarget for an address that may have been stored with a secret, and is still fetched.
func ParseStoredTarget(input string) (Target, error) {
	u, err := parseAddress(UnwrapLink(input))
	if err != nil {
		return Target{}, err
	}
	host, err := NormalizeHost(u.Hostname())
	if err != nil {
		return Target{}, err
	}
	authority, err := joinAuthority(u, host)
	if err != nil {
		return Target{}, err
	}
	// Resolving a URL against itself removes its dot segments.
	normal, err := url.Parse(u.Scheme + "://" + authority + normalizeEscapes(u.EscapedPath()))
	if err != nil {
		return Target{}, fmt.Errorf("%s is not a valid URL: check its path", Quote(input))
	}
	normal = normal.ResolveReference(normal)
	normal.RawQuery = withoutTracking(normalizeEscapes(escapeQuery(u.RawQuery)))

	if single := "/" + strings.TrimLeft(normal.Path, "/"); single == WellKnownPath || single == LegacyPath {
		normal.Path, normal.RawPath = single, "" // a base URL that ended in a slash
	}

	path := strings.TrimRight(normal.EscapedPath(), "/")
	isDomain := path == "" && normal.RawQuery == ""
	if isDomain {
		normal.Path, normal.RawPath = WellKnownPath, ""
	} else if path == "" {
		normal.Path, normal.RawPath = "/", ""
	}
	if len(normal.String()) > maxURLLength {
		return Target{}, errURLTooLong
	}
	return Target{URL: normal, Host: host, IsDomain: isDomain}, nil
}

// EntryOf returns the identifier of the inline card that an address names by its fragment, or "".
func EntryOf(address string) string {
	_, fragment, _ := strings.Cut(UnwrapLink(address), "#")
	entry, _ := url.PathUnescape(fragment) // a malformed one names nothing
	return entry
}

// Inside returns the target of a card that the manifest at t holds inline. A domain stands for its home page.
func (t Target) Inside(entry string) Target {
	if t.IsDomain {
		t.URL = t.withPath("/")
	}
	return Target{URL: t.URL, Host: t.Host, Entry: entry}
}

// Fragment is what follows the manifest's URL in the address of an inline card, and otherwise "".
func Fragment(entry string) string { return (&url.URL{Fragment: entry}).String() }

// wrappedLink is an address as Markdown, mail and chat write it: [text](address "title"), <address>, <address|text> or in quotes.
var wrappedLink = regexp.MustCompile(`^(?:\[.*\]\(\s*(\S+?)(?:\s+"[^"]*")?\s*\)|<([^<>|]+)(?:\|[^<>]*)?>|["'“‘\x60](.+)["'”’\x60])$`)

// UnwrapLink returns an address without the markup or the quotes around it.
func UnwrapLink(input string) string {
	for range 3 {
		input = strings.TrimSpace(input)
		match := wrappedLink.FindStringSubmatch(input)
		if match == nil {
			break
		}
		input = cmp.Or(match[1:]...)
	}
	return input
}

// trackingParameters are added by analytics, advertisers and mailers, as are all that start with utm_.
var trackingParameters = []string{
	"gclid", "gclsrc", "gad_source", "gad_campaignid", "gbraid", "wbraid", "dclid", "srsltid", "_ga", "_gl", "fbclid", "igshid", "igsh", "msclkid",
	"twclid", "ttclid", "yclid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "ref_src", "mtm_campaign", "pk_campaign",
}

// IsTrackingParameter reports whether a query parameter only says where a link was found.
func IsTrackingParameter(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "utm_") || slices.Contains(trackingParameters, name)
}

func withoutTracking(query string) string {
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return parameter == "" || IsTrackingParameter(name)
	})
	return strings.Join(kept, "&")
}

var errURLTooLong = errors.New("the address is longer than the limit of 2,048 characters: serve the card at a shorter one")

func parseAddress(address string) (*url.URL, error) {
	switch {
	case address == "":
		return nil, errors.New("the address is empty: give a domain such as acme.com, or a card's URL")
	case utf8.RuneCountInString(address) > maxURLLength:
		return nil, errURLTooLong
	}
	mayHoldPassword := strings.Contains(address, "@")
	address, _, _ = strings.Cut(address, "#")
	if isIP(address) && strings.Contains(address, ":") {
		address = "[" + address + "]"
	}
	scheme := schemePrefix.FindStringSubmatch(address)
	switch {
	case scheme == nil, scheme[2] != "//" && mayHoldPassword:
		address = "https://" + strings.TrimPrefix(address, "//")
	case scheme[2] != "//" || defaultPorts[strings.ToLower(scheme[1])] == 0:
		return nil, fmt.Errorf("the address starts with %s: give a domain, or a URL that starts with https://", Quote(scheme[1]+":"))
	}
	u, err := url.Parse(address)
	switch {
	case err == nil && u.User == nil:
		return u, nil
	case mayHoldPassword:
		return nil, errUserName
	default:
		address, _, _ = strings.Cut(address, "?")
		return nil, fmt.Errorf("%s is not a domain or a URL: give one such as acme.com or https://acme.com/card.json", Quote(address))
	}
}

func joinAuthority(u *url.URL, host string) (string, error) {
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if u.Port() == "" {
		return host, nil
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("the address has a port outside 1 to 65535: correct it, or leave it out")
	}
	if int(port) == defaultPorts[u.Scheme] {
		return host, nil
	}
	return fmt.Sprintf("%s:%d", host, port), nil
}

// normalizeEscapes decodes the escapes of unreserved characters, and writes the others in upper case.
func normalizeEscapes(text string) string {
	return percentEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if plain, _ := url.PathUnescape(escape); url.QueryEscape(plain) == plain {
			return plain
		}
		return strings.ToUpper(escape)
	})
}

// escapeQuery escapes the bytes that cannot stand in a request line, which url.Parse lets through.
func escapeQuery(query string) string {
	var escaped strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || strings.IndexByte(`"<>`, c) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// Identity is the same for every spelling of one agent's address: a domain and its well-known path,
// the two well-known file names under any prefix, or a URL with and without a trailing slash.
func (t Target) Identity() string {
	path := t.barePath()
	if prefix, isLegacy := strings.CutSuffix(path, LegacyPath); isLegacy {
		path = prefix + WellKnownPath
	}
	identity := t.URL.Scheme + "://" + t.URL.Host + path
	if t.URL.RawQuery != "" {
		identity += "?" + t.URL.RawQuery
	}
	return identity
}

// Alternate returns the URL with the other well-known file name, if it has one of the two.
func (t Target) Alternate() (*url.URL, bool) {
	if prefix, found := strings.CutSuffix(t.barePath(), WellKnownPath); found {
		return t.withPath(prefix + LegacyPath), true
	}
	if prefix, found := strings.CutSuffix(t.barePath(), LegacyPath); found {
		return t.withPath(prefix + WellKnownPath), true
	}
	return nil, false
}

// Beneath returns where the card is if the target is an agent's base URL: at the well-known path under it.
func (t Target) Beneath() Target {
	if t.barePath() == "" {
		return t.Above()[0] // the query of a link to a home page is not the card's
	}
	return Target{URL: t.withPath(t.barePath() + WellKnownPath), Host: t.Host}
}

// Above returns where else the card of an endpoint may be: beside it, and at its origin.
func (t Target) Above() []Target {
	origin := Target{URL: &url.URL{Scheme: t.URL.Scheme, Host: t.URL.Host, Path: WellKnownPath}, Host: t.Host, IsDomain: true}
	path := t.barePath()
	parent := path[:max(strings.LastIndexByte(path, '/'), 0)]
	if parent == "" {
		return []Target{origin}
	}
	return []Target{{URL: origin.withPath(parent + WellKnownPath), Host: t.Host}, origin}
}

func (t Target) barePath() string { return strings.TrimRight(t.URL.EscapedPath(), "/") }

func (t Target) withPath(escaped string) *url.URL {
	other := *t.URL
	other.Path, _ = url.PathUnescape(escaped) // it was escaped by a URL
	other.RawPath = escaped
	return &other
}
