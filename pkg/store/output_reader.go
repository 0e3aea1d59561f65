package store

import (
	"bytes"
	"context"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/address"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// OutputReader reads a deployment's output in the order of arrival.
type OutputReader struct {
	// Position is that of the last piece passed. Another reader goes on from it if it is set there.
	Position uint64

	store        *Store
	filter, step string
	// How much of each task's output has been returned.
	ends map[address.Task]uint64
}

// Output returns a reader at the start of what is kept of a deployment's output.
func (s *Store) Output(uid string) *OutputReader {
	return &OutputReader{store: s, filter: outputPrefix + address.Token(uid) + ".*", ends: map[address.Task]uint64{}}
}

// StepOutput is Output for one step, in every run and attempt.
func (s *Store) StepOutput(uid, step string) *OutputReader {
	r := s.Output(uid)
	r.filter, r.step = outputSubject(uid, step), step
	return r
}

// Next returns the next piece, without anything that an agent sent twice, or nil
// if there is no more yet.
func (r *OutputReader) Next(ctx context.Context) (*modelv1.Output, error) {
	for {
		output, position, err := r.read(ctx, r.Position)
		if output == nil {
			return nil, err
		}
		r.Position = position
		task := address.TaskOf(output.GetTask())
		seen, end := r.ends[task], output.GetOffset()+uint64(len(output.GetData()))
		if end <= seen || !r.wants(output) {
			continue
		}
		if seen > output.GetOffset() {
			output.Data, output.Offset = output.GetData()[seen-output.GetOffset():], seen
		}
		r.ends[task] = end
		return output, nil
	}
}

func (r *OutputReader) wants(output *modelv1.Output) bool {
	return r.step == "" || r.step == output.GetStepId()
}

// read returns the first piece after a position, which may be of another step that shares the subject, or nil.
func (r *OutputReader) read(ctx context.Context, after uint64) (*modelv1.Output, uint64, error) {
	message, err := next(ctx, r.store.output, r.filter, after)
	if message == nil {
		return nil, 0, err
	}
	output := &modelv1.Output{}
	if err := r.store.decode(message.Subject, message.Data, output); err != nil {
		return nil, 0, err
	}
	return output, message.Sequence, nil
}

// windowPieces bounds what SkipToTail reads in vain when it has looked too far back.
const windowPieces = 64

// SkipToTail moves on to the fewest last pieces that have so many lines or so many
// bytes, and reports whether it has passed any.
//
// A stream is read only forwards, and positions are shared with other deployments. So it
// reads one window of positions after another from the end, and fits their width to what they hold.
func (r *OutputReader) SkipToTail(ctx context.Context, lines, size int) (skipped bool, err error) {
	start, first, err := r.read(ctx, r.Position)
	if start == nil {
		return false, err
	}
	final, err := last(ctx, r.store.output, r.filter)
	if final == nil {
		return false, err
	}
	for end, width := final.Sequence, uint64(windowPieces); end >= first; {
		after := max(end, first-1+width) - width
		pieces, err := r.measure(ctx, after, end)
		if err != nil {
			return false, err
		}
		if len(pieces) > windowPieces {
			width /= 2
			continue
		}
		for _, piece := range slices.Backward(pieces) {
			if lines, size = lines-piece.lines, size-piece.size; lines <= 0 || size <= 0 {
				r.Position = piece.position - 1
				return piece.position > first, nil
			}
		}
		if end = after; len(pieces) <= windowPieces/2 {
			width *= 2
		}
	}
	return false, nil
}

type measuredPiece struct {
	position    uint64
	lines, size int
}

// measure reads the pieces in a window of positions, and gives up once they are too many.
func (r *OutputReader) measure(ctx context.Context, after, end uint64) (pieces []measuredPiece, err error) {
	for after < end && len(pieces) <= windowPieces {
		output, position, err := r.read(ctx, after)
		if output == nil || position > end {
			return pieces, err
		}
		piece := measuredPiece{position: position}
		if r.wants(output) {
			piece.lines, piece.size = bytes.Count(output.GetData(), []byte("\n")), len(output.GetData())
		}
		pieces, after = append(pieces, piece), position
	}
	return pieces, nil
}
