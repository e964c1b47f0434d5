package cli

import (
	"os"

	"github.com/go-json-experiment/json"

	"github.com/agentdex-project/agentdex/card"
	"github.com/agentdex-project/agentdex/cli/targetlist"
	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// credentialsVariable has no flag, since other users can see a process's arguments.
const credentialsVariable = variablePrefix + "_FETCH_CREDENTIALS"

// readCredentials gives nil where there are none. Its errors never quote them.
func readCredentials(streams *Streams, path string, list targetlist.List) (credentials *wire.Credentials, err error) {
	source := credentialsVariable
	data := []byte(os.Getenv(credentialsVariable))
	if path != "" {
		source = "--credentials-file"
		if data, err = streams.readSmall(path); err != nil {
			// The path is left out too: it may be the credentials themselves, given by mistake.
			return nil, misusef("--credentials-file must name a readable file of at most 1 MiB")
		}
	} else if len(data) == 0 {
		return credentials, nil
	}
	credentials = new(wire.Credentials)
	if json.Unmarshal(data, credentials, json.RejectUnknownMembers(true)) != nil {
		return nil, misusef(`%s must hold JSON with "header", "oauth" or "certificate", such as {"header": {"name": "X-API-Key", "value": "…"}}`, source)
	}
	if err := egress.ValidateCredentials(*credentials); err != nil {
		return nil, misusef("%s: %w", source, err)
	}
	if !onOneOrigin(list) {
		return nil, misusef("the credentials in %s would be sent to every host of the list: register each protected host by itself", source)
	}
	return credentials, nil
}

func onOneOrigin(list targetlist.List) bool {
	origins := map[string]bool{}
	for _, entry := range list.Entries {
		if target, err := card.ParseTarget(entry.Address); err == nil {
			origins[target.URL.Scheme+"://"+target.URL.Host] = true
		}
	}
	return len(origins) <= 1
}
