package rpc

import (
	"context"
	"errors"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tutti-tosca/tutti/pkg/fault"
)

var kinds = []struct {
	kind error
	code codes.Code
}{
	{fault.ErrInvalid, codes.InvalidArgument},
	{fault.ErrNotFound, codes.NotFound},
	{fault.ErrExists, codes.AlreadyExists},
	{fault.ErrRefused, codes.FailedPrecondition},
	{fault.ErrUnauthenticated, codes.Unauthenticated},
	{fault.ErrForbidden, codes.PermissionDenied},
	{fault.ErrUnavailable, codes.Unavailable},
	{context.Canceled, codes.Canceled},
	{context.DeadlineExceeded, codes.DeadlineExceeded},
}

// ToStatus gives an error the status code of its kind.
func ToStatus(err error) *status.Status {
	for _, k := range kinds {
		if errors.Is(err, k.kind) {
			return status.New(k.code, err.Error())
		}
	}
	return status.Convert(err)
}

// FromStatus undoes ToStatus. It leaves other errors, such as io.EOF, alone.
func FromStatus(err error) error {
	s, ok := status.FromError(err)
	if err == nil || !ok {
		return err
	}
	for _, k := range kinds {
		if s.Code() == k.code {
			return fault.Newf(k.kind, "%s", s.Message())
		}
	}
	return errors.New(s.Message())
}

// WithCodes lets interceptors see the status codes of the errors that come from within them.
func WithCodes(unary grpc.UnaryServerInterceptor, stream grpc.StreamServerInterceptor) []grpc.ServerOption {
	return []grpc.ServerOption{grpc.ChainUnaryInterceptor(unary, encodeUnary), grpc.ChainStreamInterceptor(stream, encodeStream)}
}

func encodeUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
	response, err := handle(ctx, request)
	return response, ToStatus(err).Err()
}

func encodeStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return ToStatus(handle(server, stream)).Err()
}

func decodeUnary(ctx context.Context, method string, request, response any, conn *grpc.ClientConn,
	invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	return FromStatus(invoke(ctx, method, request, response, conn, options...))
}

func decodeStream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string,
	open grpc.Streamer, options ...grpc.CallOption,
) (grpc.ClientStream, error) {
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, FromStatus(err)
	}
	return decodingStream{stream}, nil
}

type decodingStream struct{ grpc.ClientStream }

func (s decodingStream) SendMsg(m any) error { return FromStatus(s.ClientStream.SendMsg(m)) }
func (s decodingStream) RecvMsg(m any) error { return FromStatus(s.ClientStream.RecvMsg(m)) }
