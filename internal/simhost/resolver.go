package simhost

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
)

// resolver knows TXT records alone: the proxy finds the hosts.
type resolver struct {
	records sync.Map
}

func (*resolver) LookupNetIP(_ context.Context, _, name string) ([]netip.Addr, error) {
	return nil, notFound(name)
}

func (r *resolver) LookupTXT(_ context.Context, name string) ([]string, error) {
	stored, _ := r.records.Load(hostKey(name))
	if values, _ := stored.([]string); len(values) > 0 {
		return slices.Clone(values), nil
	}
	return nil, notFound(name)
}

func notFound(name string) error {
	return &net.DNSError{Err: "no such host", Name: name, IsNotFound: true}
}
