package egress

// HostsInUse counts the hosts for which the client holds a queue.
func (c *Client) HostsInUse() int {
	c.slots.mu.Lock()
	defer c.slots.mu.Unlock()
	return len(c.slots.hosts)
}
