package a2a

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"

	oldergrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v0"
	currentgrpc "github.com/a2aproject/a2a-go/v2/a2agrpc/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/agentdex-project/agentdex/api/httpmsg"
	"github.com/agentdex-project/agentdex/internal/fault"
)

// GRPCServer returns a new server for the gRPC binding, which the caller serves and stops. It has no TLS of its own.
func (a *Agent) GRPCServer() *grpc.Server {
	const streamsPerConnection = 100
	server := grpc.NewServer(
		grpc.MaxRecvMsgSize(httpmsg.MaxQueryBytes), grpc.MaxConcurrentStreams(streamsPerConnection),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (response any, err error) {
			err = a.intercept(ctx, func(ctx context.Context) (err error) {
				response, err = handle(ctx, request)
				return err
			})
			return response, err
		}),
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			return a.intercept(stream.Context(), func(context.Context) error { return handle(service, stream) })
		}),
	)
	currentgrpc.NewHandler(a.skill).RegisterWith(server)
	oldergrpc.NewHandler(a.skill).RegisterWith(server)
	return server
}

// intercept lets a call in, and keeps a panic in it from ending the process, which gRPC does not.
func (a *Agent) intercept(ctx context.Context, call func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.ErrorContext(ctx, "a gRPC call panicked", "cause", cause, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "the registry failed to answer; its log has the cause")
		}
	}()
	header := http.Header{}
	for _, name := range []string{"Authorization", "X-Forwarded-For"} {
		header[name] = metadata.ValueFromIncomingContext(ctx, name)
	}
	from, _ := peer.FromContext(ctx)
	ctx, refusal := a.enter(ctx, from.Addr.String(), header)
	if refusal != nil {
		return status.Error(codeOf(refusal), refusal.Message)
	}
	return call(ctx)
}

// codeOf classes a refusal, for gRPC and for HTTP+JSON, which borrows its codes.
func codeOf(refusal *fault.Error) codes.Code {
	switch refusal.Kind {
	case fault.Invalid:
		return codes.InvalidArgument
	case fault.Unauthenticated:
		return codes.Unauthenticated
	case fault.Forbidden:
		return codes.PermissionDenied
	case fault.TooMany:
		return codes.ResourceExhausted
	case fault.Unavailable:
		return codes.Unavailable
	default:
		return codes.Internal
	}
}
