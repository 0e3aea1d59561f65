package rpc

import (
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/resolver/manual"
)

// anyOne stays with one server for as long as it answers. The order is random, so
// that clients with the same list spread over its servers.
const anyOne = `{"loadBalancingConfig": [{"pick_first": {"shuffleAddressList": true}}]}`

// Dial returns a connection to a gRPC target, or to any that answers of several
// addresses separated by commas. It connects on first use, and its errors have the
// kinds of package fault.
func Dial(target string, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	if strings.Contains(target, "http://") || strings.Contains(target, "https://") {
		return nil, fmt.Errorf("%q is a URL: give the address as HOST:PORT", target)
	}
	if strings.Contains(target, ",") && !strings.HasPrefix(target, "unix:") {
		addresses, err := SplitAddresses(target)
		if err != nil {
			return nil, err
		}
		list := manual.NewBuilderWithScheme(listScheme)
		list.InitialState(stateOf(addresses))
		target, options = listScheme+":///"+addresses[0], append(options, grpc.WithResolvers(list))
	}
	return grpc.NewClient(target, append([]grpc.DialOption{
		grpc.WithDefaultServiceConfig(anyOne),
		grpc.WithDisableServiceConfig(), // which would be sought in DNS
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithChainUnaryInterceptor(decodeUnary),
		grpc.WithChainStreamInterceptor(decodeStream),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageSize)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval}),
		// gRPC's default backs off to two minutes, which would stall a run long
		// after its server was back.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 50 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: 3 * time.Second},
			MinConnectTimeout: 10 * time.Second,
		}),
	}, options...)...)
}
