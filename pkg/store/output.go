package store

import (
	"context"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/subject"
)

const (
	outputPrefix = "tutti.output."

	// The oldest output goes once there is this much, or once it is this old.
	outputTotal = 256 << 20
	outputAge   = 30 * 24 * time.Hour
	// outputPerTask keeps one noisy script from pushing out everybody's output.
	outputPerTask = 16 << 20
	// outputShares is how many subjects a deployment's steps are spread over, so that one step's
	// output is found without reading the others'. A subject for each step would cost NATS too much memory.
	outputShares = 256
)

func outputSubject(uid, step string) string {
	return fmt.Sprintf("%s%s.%d", outputPrefix, address.Token(uid), crc32.ChecksumIEEE([]byte(step))%outputShares)
}

// AppendOutput stores a piece of a task's output. Repeating it is harmless.
func (s *Store) AppendOutput(ctx context.Context, output *modelv1.Output) error {
	offset, data := output.GetOffset(), output.GetData()
	if offset > outputPerTask {
		return nil
	}
	if room := outputPerTask - offset; uint64(len(data)) > room {
		output = &modelv1.Output{
			Task: output.GetTask(), StepId: output.GetStepId(), Offset: offset, Time: output.GetTime(),
			Data: fmt.Appendf(data[:room:room], "\n[output after the first %d MiB is not kept]\n", outputPerTask>>20),
		}
	}
	uid := output.GetTask().GetUid()
	share := outputSubject(uid, output.GetStepId())
	sealed, err := s.encode(share, output)
	if err != nil {
		return err
	}
	if _, err := s.publish(ctx, share, sealed); err != nil {
		return err
	}
	return unavailable("signal output", s.conn.Publish(subject.Output(uid), nil))
}
