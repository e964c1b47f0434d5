package wire

import (
	"encoding/json"
	"time"
)

// Block keeps a domain and its subdomains out of the registry.
type Block struct {
	Domain    string    `json:"domain"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"createdAt"`
}

// BlockPage is one page of the blocked domains.
type BlockPage struct {
	Blocks     []Block `json:"blocks"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

// TrustedKeys is the key set that the operator trusts for one host.
type TrustedKeys struct {
	Domain string          `json:"domain"`
	KeySet json.RawMessage `json:"keySet"`
	// Required refuses the host's cards unless one of these keys signed them.
	Required bool `json:"required"`
}

// TrustedKeysPage is one page of the hosts that have trusted keys.
type TrustedKeysPage struct {
	TrustedKeys []TrustedKeys `json:"trustedKeys"`
	NextCursor  string        `json:"nextCursor,omitempty"`
}

// Challenge tells a publisher how to prove a domain: publish Value as a TXT record at DNSName,
// or as a line of the file at FileURL, then present Secret.
type Challenge struct {
	Domain  string `json:"domain"`
	Secret  string `json:"secret"`
	Value   string `json:"value"`
	DNSName string `json:"dnsName"`
	FileURL string `json:"fileUrl"`
}

// Ownership is a proven domain and the token for it, which is shown this once.
type Ownership struct {
	Domain string `json:"domain"`
	// Method is "dns" or "file".
	Method string `json:"method"`
	Token  string `json:"token"`
}
