package probe

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/agentdex-project/agentdex/client/wire"
	"github.com/agentdex-project/agentdex/crawler/egress"
)

// grpc makes the unary call as the HTTP/2 request that it is, so that it gets the same
// guard, limits and error messages as every other request.
func (c call) grpc(ctx context.Context) verdict {
	address := strings.TrimPrefix(c.endpoint.URL, "dns:///")
	if !strings.Contains(address, "://") {
		address = "grpc://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil {
		return judged(wire.HealthUnknown, "The endpoint's address cannot be read.")
	}
	scheme := "https"
	if endpoint.Scheme == "http" {
		scheme = "http"
	}
	response, err := c.getTaskByGRPC(ctx, scheme, endpoint.Host)
	// A bare host:port does not say whether it has TLS, and internal servers often have none.
	failure, failed := errors.AsType[*egress.Error](err)
	mayBeCleartext := endpoint.Scheme == "grpc" && c.private
	if mayBeCleartext && failed && failure.Connect && failure.Code != "timeout" {
		if cleartext, err := c.getTaskByGRPC(ctx, "http", endpoint.Host); err == nil {
			return judge(cleartext, nil, recogniseGRPC)
		}
	}
	return judge(response, err, recogniseGRPC)
}

func (c call) getTaskByGRPC(ctx context.Context, scheme, host string) (*egress.Response, error) {
	// The fields of GetTaskRequest: tenant and id in 1.0, a resource name before.
	method := "/lf.a2a.v1.A2AService/GetTask"
	fields := []string{c.endpoint.Tenant, c.taskID}
	if c.isLegacy() {
		method = "/a2a.v1.A2AService/GetTask"
		fields = []string{"tasks/" + c.taskID}
	}
	var message []byte
	for i, field := range fields {
		message = protowire.AppendString(protowire.AppendTag(message, protowire.Number(i+1), protowire.BytesType), field)
	}
	const uncompressed = 0
	frame := append(binary.BigEndian.AppendUint32([]byte{uncompressed}, uint32(len(message))), message...)

	header := http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	request := c.request(http.MethodPost, scheme+"://"+host+method, header, frame)
	request.HTTP2 = true
	request.NoRedirects = true
	return c.client.Do(ctx, request)
}

// lacksService matches how gRPC's servers say that they do not have a service. An agent that only lacks the method says it otherwise.
var lacksService = regexp.MustCompile(`(?i)^$|unknown( |%20)service|method( |%20)not( |%20)found|does( |%20)not( |%20)implement`)

func recogniseGRPC(response *egress.Response) (verdict, bool) {
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	number, err := strconv.ParseUint(field("Grpc-Status"), 10, 32)
	if err != nil {
		return verdict{}, false
	}
	code := codes.Code(number)
	health := wire.HealthReachable
	switch code {
	case codes.OK, codes.NotFound:
		return lookedUp, true
	case codes.Unauthenticated, codes.PermissionDenied:
		health = wire.HealthProtected
	case codes.Unimplemented:
		health = wire.HealthUnknown
		if lacksService.MatchString(field("Grpc-Message")) {
			health = wire.HealthNotA2A
		}
	case codes.Unavailable, codes.DeadlineExceeded:
		health = wire.HealthUnreachable
	case codes.ResourceExhausted:
		health = wire.HealthUnknown
	}
	return judged(health, "The endpoint answered GetTask with the gRPC status %s.", code), true
}
