package rpc

import (
	"crypto/tls"

	"google.golang.org/grpc"
)

const inTurn = `{
	"loadBalancingConfig": [{"round_robin": {}}],
	"healthCheckConfig": {"serviceName": ""},
	"methodConfig": [{"name": [{}], "retryPolicy": {
		"maxAttempts": 5, "initialBackoff": "0.1s", "maxBackoff": "1s", "backoffMultiplier": 2,
		"retryableStatusCodes": ["UNAVAILABLE"]
	}}]
}`

// Balance returns a connection that sends calls in turn to the healthy servers of
// a list, in which a DNS name stands for all its addresses. A call that a server
// drops goes to another, so the service must keep no state.
func Balance(list string, config *tls.Config, options ...grpc.DialOption) (*grpc.ClientConn, error) {
	addresses, err := SplitAddresses(list)
	if err != nil {
		return nil, err
	}
	return Dial(listScheme+":///"+addresses[0], append(options, WithTLS(config), grpc.WithNoProxy(),
		grpc.WithResolvers(lookup(addresses)), grpc.WithDefaultServiceConfig(inTurn),
		grpc.WithDefaultCallOptions(grpc.MaxRetryRPCBufferSize(MaxMessageSize)))...)
}
