package client

// Commands is the grammar of the client commands, for a program to embed in its own.
type Commands struct{}
