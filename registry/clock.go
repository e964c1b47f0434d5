package registry

import (
	"time"

	"github.com/agentdex-project/agentdex/store"
)

// Now is the present by the database's clock, which every time that the registry gives out follows.
func Now() time.Time { return store.Now() }

// ClockSkew is how far Now is ahead of this machine's clock, in whole seconds. It converts the times that others
// judge by their own clocks, such as the expiry of a JWT or a cookie.
func ClockSkew() time.Duration { return time.Until(store.Now()).Round(time.Second) }
