package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
)

// tunnel asks the proxy for a connection to address.
func (c *Client) tunnel(ctx context.Context, address string) (net.Conn, error) {
	proxy := c.options.Proxy
	conn, err := c.options.Dial(ctx, "tcp", net.JoinHostPort(proxy.Hostname(), portOf(proxy)))
	if err != nil {
		return nil, errProxyUnreachable(err)
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	tunnel := conn
	if proxy.Scheme == "https" {
		tunnel = tls.Client(conn, &tls.Config{ServerName: proxy.Hostname(), RootCAs: c.options.RootCAs})
	}
	if err := c.askForTunnel(tunnel, address); err != nil {
		conn.Close()
		return nil, err
	}
	return tunnel, nil
}

func (c *Client) askForTunnel(conn net.Conn, address string) error {
	request := fmt.Sprintf("CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\nUser-Agent: %s\r\n", address, c.options.UserAgent)
	if user := c.options.Proxy.User; user != nil {
		password, _ := user.Password()
		request += "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)) + "\r\n"
	}
	if _, err := io.WriteString(conn, request+"\r\n"); err != nil {
		return errProxyUnreachable(err)
	}
	// The reader can be dropped: the host says nothing until the client has spoken.
	reader := bufio.NewReaderSize(io.LimitReader(conn, maxHeaderBytes), 256)
	answer, err := http.ReadResponse(reader, &http.Request{Method: http.MethodConnect})
	if err != nil {
		return errProxyUnreachable(err)
	}
	switch status := answer.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusProxyAuthRequired:
		return noAnswer("proxy-authentication", "the egress proxy wants a valid user name and password (HTTP 407)",
			"The operator must put them in the --egress-proxy URL.")
	case status/100 == 5:
		return noAnswer("proxy-cannot-reach", fmt.Sprintf("the egress proxy could not resolve or reach the host (HTTP %d)", status),
			"Check the spelling of the domain, that it has a DNS record, and that its server is running.")
	default:
		return noAnswer("proxy-refused", fmt.Sprintf("the egress proxy refused the connection (HTTP %d %s)", status, cmp.Or(http.StatusText(status), "?")),
			"Ask the operator to let the proxy reach this host and port.")
	}
}

func errProxyUnreachable(err error) *Error {
	return noAnswer("proxy-unreachable", "the egress proxy did not answer: "+cause(err),
		"The operator must check --egress-proxy and that the proxy is running.")
}
