package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/agentdex-project/agentdex/cli/terminal"
	"github.com/agentdex-project/agentdex/verify"
)

const keySetPath = "/.well-known/jwks.json"

type keyFlag struct {
	Key string `default:"signing-key.jwk" placeholder:"FILE" help:"The private key's file (default: ${default})."`
}

type keygenCommand struct {
	keyFlag
	JWKS string `name:"jwks" default:"jwks.json" placeholder:"FILE" help:"The public key set's file, which gains the key if it exists (default: ${default})."`
	Alg  string `default:"ES256" enum:"ES256,ES384,RS256,PS256,EdDSA" help:"One of ${enum}. Every official SDK verifies ES256."`
}

func (c *keygenCommand) Run(streams *Streams) error {
	if c.Key == standardStream || c.JWKS == standardStream || sameFile(c.Key, c.JWKS) {
		return misusef("--key and --jwks must be two files: one is kept secret, and the other is published")
	}
	key, err := verify.GenerateKey(c.Alg)
	if err != nil {
		return err
	}
	private, err := json.MarshalIndent(key, "", "  ")
	if err != nil {
		return err
	}
	keySet, others, err := c.joinExisting(streams, verify.Signer{Key: key}.KeySet())
	if err != nil {
		return err
	}
	if err := createFile(c.Key, 0o600, writeBytes(append(private, '\n'))); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never overwritten: name another file with --key", c.Key)
	} else if err != nil {
		return err
	}
	if err := replaceFile(c.JWKS, writeBytes(keySet)); err != nil {
		return errors.Join(err, os.Remove(c.Key))
	}
	out := terminal.New(streams.Out)
	out.Styledf(terminal.Green, "Made the %s key %s.", c.Alg, key.KeyID)
	out.Field("Private key", c.Key+": keep it out of your repository and your web root")
	out.Field("Public key set", c.JWKS+": serve it at https://HOST"+keySetPath)
	if others > 0 {
		out.Field("", "The keys that it had are still there. Remove them once no card needs them.")
	}
	out.Heading(terminal.Normal, "Next: agentdex sign card.json --key "+c.Key+" --host HOST --out agent-card.json")
	return out.Err()
}

// withoutBOM drops the byte order mark that some Windows editors add.
func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// joinExisting keeps the keys that are already published, since cards may still rely on them.
func (c *keygenCommand) joinExisting(streams *Streams, fresh []byte) (keySet []byte, others int, err error) {
	existing, err := streams.readSmall(c.JWKS)
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, 0, nil
	} else if err != nil {
		return nil, 0, err
	}
	if _, err := verify.ParseKeySet(existing); err != nil {
		return nil, 0, fmt.Errorf("%s exists, and no key can be added to it, so mend it or name another file with --jwks: %w", c.JWKS, err)
	}
	var old, added struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.Unmarshal(withoutBOM(existing), &old); err != nil {
		return nil, 0, err
	}
	if err := json.Unmarshal(fresh, &added); err != nil {
		return nil, 0, err
	}
	added.Keys = append(added.Keys, old.Keys...)
	keySet, err = json.MarshalIndent(added, "", "  ")
	return append(keySet, '\n'), len(old.Keys), err
}
