package console

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func when(t *timestamppb.Timestamp) string {
	if t == nil {
		return "never"
	}
	return t.AsTime().Format(time.DateTime) + " UTC"
}

// roughly spells a duration as precisely as a reader cares for.
func roughly(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Minute:
		return d.Round(100 * time.Millisecond).String()
	default:
		return d.Round(time.Second).String()
	}
}

func valueText(v *modelv1.Value) string {
	switch v = masked(v); {
	case value.IsNull(v):
		return "(not set)"
	case !value.Known(v):
		return value.Describe(v)
	}
	return printable.Text(value.String(v))
}

// masked puts a word where the API has left only a mark, at any depth.
func masked(v *modelv1.Value) *modelv1.Value {
	switch {
	case v.GetSensitive():
		return value.Text("(sensitive)")
	case v == nil:
		return nil
	}
	return value.Rewrite(v, masked)
}
