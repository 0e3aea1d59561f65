package orchestrator

import (
	"bytes"

	"github.com/tutti-tosca/tutti/pkg/address"
	orchestratorv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/orchestrator/v1"
)

// Upload refuses content that does not match its digest.
func (s *Service) Upload(stream orchestratorv1.OrchestratorService_UploadServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	project, err := address.ParseProject(first.GetProject())
	if err != nil {
		return err
	}
	if err := s.store.Upload(stream.Context(), project, first.GetDigest(), &upload{stream, first.GetData()}); err != nil {
		return err
	}
	return stream.SendAndClose(&orchestratorv1.UploadResponse{})
}

// upload reads the data of a stream's messages.
type upload struct {
	stream orchestratorv1.OrchestratorService_UploadServer
	unread []byte
}

func (u *upload) Read(p []byte) (int, error) {
	for len(u.unread) == 0 {
		message, err := u.stream.Recv()
		if err != nil {
			return 0, err
		}
		u.unread = message.GetData()
	}
	n := copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}

// download sends a copy of what is written to it, since gRPC may keep a message after Send.
type download func([]byte) error

func (send download) Write(data []byte) (int, error) { return len(data), send(bytes.Clone(data)) }
