package access

import (
	"context"
	"errors"
	"path"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

// ServerOptions puts the gate before every method of a server.
func (g *Gate) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(g.unary), grpc.ChainStreamInterceptor(g.stream)}
}

func (g *Gate) visit(ctx context.Context, rule Rule, fullMethod string) *visit {
	v := &visit{gate: g, rule: rule, action: path.Base(fullMethod), authorization: metadata.ValueFromIncomingContext(ctx, header)}
	if from, ok := peer.FromContext(ctx); ok && g.local == nil {
		v.address = from.Addr.String()
	}
	return v
}

func (g *Gate) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	rule := RuleOf(info.FullMethod)
	if rule.Open {
		return handle(ctx, request)
	}
	v := g.visit(ctx, rule, info.FullMethod)
	message, _ := request.(proto.Message)
	if err := v.admit(ctx, message); err != nil {
		return nil, err
	}
	response, err := handle(withCaller(ctx, v.caller), request)
	v.end(ctx, err)
	return response, err
}

func (g *Gate) stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	rule := RuleOf(info.FullMethod)
	if rule.Open {
		return handle(server, stream)
	}
	ctx, cancel := context.WithCancelCause(stream.Context())
	defer cancel(nil)
	v := g.visit(ctx, rule, info.FullMethod)
	guarded := &guardedStream{ServerStream: stream, visit: v}
	// A stranger's request is never read, and a handler never starts for one who is refused.
	if caller, err := v.authenticate(ctx); caller == nil {
		return err
	}
	first, err := guarded.readFirst()
	if err == nil {
		err = v.admit(ctx, first)
	}
	if err != nil {
		return err
	}
	guarded.ctx = withCaller(ctx, v.caller)
	go guarded.watch(cancel)
	err = handle(server, guarded)
	if cause := context.Cause(ctx); errors.Is(cause, fault.ErrUnauthenticated) {
		err = cause
	}
	v.end(ctx, err)
	return err
}

// guardedStream carries nothing once its token has ended.
type guardedStream struct {
	grpc.ServerStream
	visit *visit
	ctx   context.Context
	// first is the request that the gate has read, until the handler takes it.
	first atomic.Pointer[proto.Message]
}

func (s *guardedStream) Context() context.Context { return s.ctx }

// readFirst returns nil for a method that has no contract of Tutti's.
func (s *guardedStream) readFirst() (proto.Message, error) {
	if s.visit.rule.request == nil {
		return nil, nil
	}
	first := s.visit.rule.request.New().Interface()
	s.first.Store(&first)
	return first, s.ServerStream.RecvMsg(first)
}

func (s *guardedStream) RecvMsg(m any) error {
	if first := s.first.Swap(nil); first != nil {
		message, _ := m.(proto.Message)
		proto.Merge(message, *first)
		return nil
	}
	if err := s.ServerStream.RecvMsg(m); err != nil {
		return err
	}
	_, err := s.visit.authenticate(s.ctx)
	return err
}

func (s *guardedStream) SendMsg(m any) error {
	if _, err := s.visit.authenticate(s.ctx); err != nil {
		return err
	}
	return s.ServerStream.SendMsg(m)
}

// watch ends a stream that is idle when its token ends.
func (s *guardedStream) watch(cancel context.CancelCauseFunc) {
	for ticks := time.Tick(freshness); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-ticks:
		}
		if _, err := s.visit.authenticate(s.ctx); errors.Is(err, fault.ErrUnauthenticated) {
			cancel(err)
		}
	}
}
