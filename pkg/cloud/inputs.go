package cloud

import (
	"encoding"
	"errors"
	"math"
	"net/netip"

	"github.com/tutti-tosca/tutti/pkg/fault"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/provider"
	"github.com/tutti-tosca/tutti/pkg/value"
)

func (j *job) input(name string) *modelv1.Value { return j.task.GetInputs()[name] }

func (j *job) text(name string) string { return text(j.input(name)) }

func text(v *modelv1.Value) string {
	if value.IsNull(v) {
		return ""
	}
	return value.String(v)
}

func (j *job) items(name string) []*modelv1.Value { return j.input(name).GetList().GetItems() }

// owner returns the owner of the objects of the node instance that an input names.
func (j *job) owner(input string) provider.Owner {
	id := j.task.GetId()
	return provider.Owner{UID: id.GetUid(), Node: j.text(input), Project: id.GetDeployment().GetProject(), Deployment: id.GetDeployment().GetName()}
}

// own returns the owner of the task's own objects.
func (j *job) own() provider.Owner { return j.owner("INSTANCE") }

func (j *job) refuse(v *modelv1.Value, what string) {
	j.faults = append(j.faults, fault.Newf(fault.ErrInvalid, "%s is not %s", value.Describe(v), what))
}

// fault says what is wrong with the inputs that have been read. The plan checks only those that it knows.
func (j *job) fault() error { return errors.Join(j.faults...) }

func (j *job) bytes(name string) uint64 {
	size := math.Ceil(j.input(name).GetScalar().GetMagnitude())
	if size < 0 || size >= math.MaxInt64 {
		j.refuse(j.input(name), "a size that a cloud has")
	}
	return uint64(size)
}

// number reads an integer, which is zero if it is absent.
func number[T uint16 | uint32](j *job, name string) T {
	n := j.input(name).GetInteger()
	if int64(T(n)) != n {
		j.refuse(j.input(name), "a possible "+name)
	}
	return T(n)
}

func (j *job) address(v *modelv1.Value) (address netip.Addr) {
	if address.UnmarshalText([]byte(text(v))) != nil {
		j.refuse(v, "an IP address")
	}
	return address
}

func (j *job) prefix(v *modelv1.Value) (prefix netip.Prefix) {
	if prefix.UnmarshalText([]byte(text(v))) != nil || prefix != prefix.Masked() {
		j.refuse(v, "a range of addresses, such as 192.0.2.0/24")
	}
	return prefix
}

// output is an address or a range as text, or nil where there is none.
func output(v encoding.TextMarshaler) any {
	if printed, err := v.MarshalText(); err == nil && len(printed) > 0 {
		return string(printed)
	}
	return nil
}
