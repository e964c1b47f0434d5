package main

import (
	"fmt"
	"net"
)

// listeners holds the process's ports. grpc may be nil.
type listeners struct{ http, grpc net.Listener }

func (s *serveCommand) listen() (l listeners, err error) {
	if l.http, err = net.Listen("tcp", s.Listen); err != nil {
		return l, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if s.GRPCListen != "" && s.has("api") {
		if l.grpc, err = net.Listen("tcp", s.GRPCListen); err != nil {
			l.close()
			return l, fmt.Errorf("%w; choose another address with --grpc-listen", err)
		}
	}
	return l, nil
}

func (l listeners) close() {
	l.http.Close()
	if l.grpc != nil {
		l.grpc.Close()
	}
}
