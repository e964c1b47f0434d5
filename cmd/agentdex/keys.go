package main

// keyChangeFlags move a database from one --credentials-key to another.
type keyChangeFlags struct {
	OldCredentialsKey  string `placeholder:"KEY" help:"The earlier --credentials-key. What it encrypted is encrypted again with the new one. Set it in the environment."`
	LostCredentialsKey bool   `help:"The earlier --credentials-key is lost: go on with the present one, and a new signing key."`
}
