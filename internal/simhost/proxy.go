package simhost

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// proxy answers CONNECT, and is the listener from which the TLS server takes the tunnels.
// It dials nothing, so it can lead nowhere else.
type proxy struct {
	net.Listener
	knows   func(host string) bool
	tunnels chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func startProxy(knows func(host string) bool) (*proxy, error) {
	listener, err := listenOnLoopback()
	if err != nil {
		return nil, err
	}
	p := &proxy{Listener: listener, knows: knows, tunnels: make(chan net.Conn), closed: make(chan struct{})}
	go p.run()
	return p, nil
}

func (p *proxy) run() {
	for {
		conn, err := p.Listener.Accept()
		if err == nil {
			go p.handOver(conn)
			continue
		}
		// A benchmark can run out of file descriptors for a moment.
		select {
		case <-p.closed:
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (p *proxy) handOver(conn net.Conn) {
	if p.open(conn) {
		select {
		case p.tunnels <- conn:
			return
		case <-p.closed:
		}
	}
	conn.Close()
}

func (p *proxy) open(conn net.Conn) bool {
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	request, err := http.ReadRequest(bufio.NewReaderSize(conn, 512))
	if err != nil {
		return false
	}
	refusal := "502 Bad Gateway"
	if request.Method != http.MethodConnect {
		refusal = "405 Method Not Allowed"
	} else if p.knows(request.Host) {
		_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		return err == nil
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 "+refusal+"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
	return false
}

func (p *proxy) Accept() (net.Conn, error) {
	select {
	case conn := <-p.tunnels:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *proxy) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return p.Listener.Close()
}
