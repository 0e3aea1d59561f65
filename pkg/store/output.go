package store

import (
	"context"
	"fmt"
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
)

func outputSubject(uid string) string { return outputPrefix + address.Token(uid) }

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
	sealed, err := s.encode(outputSubject(uid), output)
	if err != nil {
		return err
	}
	if _, err := s.publish(ctx, outputSubject(uid), sealed); err != nil {
		return err
	}
	return unavailable("signal output", s.conn.Publish(subject.Output(uid), nil))
}

// OutputReader reads a deployment's output in the order of arrival.
type OutputReader struct {
	store    *Store
	subject  string
	sequence uint64
	// How much of each task's output has been returned.
	ends map[address.Task]uint64
}

// Output returns a reader at the start of what is kept of a deployment's output.
func (s *Store) Output(uid string) *OutputReader {
	return &OutputReader{store: s, subject: outputSubject(uid), ends: map[address.Task]uint64{}}
}

// Next returns the next piece, without anything that an agent sent twice, or nil
// if there is no more yet.
func (r *OutputReader) Next(ctx context.Context) (*modelv1.Output, error) {
	for {
		message, err := next(ctx, r.store.output, r.subject, r.sequence)
		if message == nil {
			return nil, err
		}
		r.sequence = message.Sequence
		output := &modelv1.Output{}
		if err := r.store.decode(r.subject, message.Data, output); err != nil {
			return nil, err
		}
		task := address.TaskOf(output.GetTask())
		seen, end := r.ends[task], output.GetOffset()+uint64(len(output.GetData()))
		if end <= seen {
			continue
		}
		if seen > output.GetOffset() {
			output.Data, output.Offset = output.GetData()[seen-output.GetOffset():], seen
		}
		r.ends[task] = end
		return output, nil
	}
}
