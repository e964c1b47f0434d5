package cli

// Commands is the grammar of the client commands, for a program to embed in its own.
type Commands struct {
	Search   searchCommand   `cmd:"" group:"Finding agents" help:"Find agents by words and filters."`
	Show     showCommand     `cmd:"" group:"Finding agents" help:"Describe an agent, or print its card."`
	Versions versionsCommand `cmd:"" group:"Finding agents" help:"List an agent's versions, and what changed in each."`
	Tags     tagsCommand     `cmd:"" group:"Finding agents" help:"List the tags in use."`
	Changes  changesCommand  `cmd:"" group:"Finding agents" help:"Read or follow the feed of changes."`
	Export   exportCommand   `cmd:"" group:"Finding agents" help:"Write the matching cards as JSON Lines or as a folder."`

	Check    checkCommand    `cmd:"" group:"Publishing" help:"Say whether a card can be listed, and what to fix."`
	Keygen   keygenCommand   `cmd:"" group:"Publishing" help:"Make a signing key and its public key set."`
	Sign     signCommand     `cmd:"" group:"Publishing" help:"Sign a card, for the Go, JS and Python SDKs at once."`
	Register registerCommand `cmd:"" group:"Publishing" help:"Register domains or card URLs, or a file of them."`
	Status   statusCommand   `cmd:"" group:"Publishing" help:"Show a registration's status, and its cause."`
	Refresh  refreshCommand  `cmd:"" group:"Publishing" help:"Have the registry fetch an agent's card now."`

	Prove  proveCommand  `cmd:"" group:"Owning a domain" help:"Prove a domain, and get its owner's token."`
	Delist delistCommand `cmd:"" group:"Owning a domain" help:"Unlist your agent, until you relist it."`
	Relist relistCommand `cmd:"" group:"Owning a domain" help:"Undo a delisting."`
	Move   moveCommand   `cmd:"" group:"Owning a domain" help:"Give an agent a new address, and keep its id and history."`

	Review    reviewCommand    `cmd:"" group:"Curating" help:"Show what waits for review, why, and what would change."`
	Approve   approveCommand   `cmd:"" group:"Curating" help:"Accept the waiting version that you saw."`
	Reject    rejectCommand    `cmd:"" group:"Curating" help:"Turn down the waiting version that you saw."`
	Suspend   suspendCommand   `cmd:"" group:"Curating" help:"Unlist an agent until it is reinstated."`
	Reinstate reinstateCommand `cmd:"" group:"Curating" help:"Undo a suspension or a rejection."`
	Delete    deleteCommand    `cmd:"" group:"Curating" help:"Remove an agent and its history for good."`
	Curate    curateCommand    `cmd:"" group:"Curating" help:"Feature, tag, annotate or hide an agent."`
	Worklist  worklistCommand  `cmd:"" group:"Curating" help:"List the agents that need looking after."`
	Block     blockCommand     `cmd:"" group:"Curating" help:"Keep a domain and its subdomains out."`
	Unblock   unblockCommand   `cmd:"" group:"Curating" help:"Lift a block."`
	Blocks    blocksCommand    `cmd:"" group:"Curating" help:"List the blocked domains."`
	Audit     auditCommand     `cmd:"" group:"Curating" help:"Show who did what, when and why."`

	Whoami  whoamiCommand   `cmd:"" group:"Administering" help:"Say who the registry takes you for."`
	Token   tokenCommands   `cmd:"" group:"Administering" help:"Create, list and revoke API tokens."`
	Trust   trustCommands   `cmd:"" group:"Administering" help:"Add, list and remove a host's trusted keys."`
	Webhook webhookCommands `cmd:"" group:"Administering" help:"Add, list, adopt and remove webhooks."`
}
