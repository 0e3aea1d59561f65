package complete

import (
	"cmp"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
	"github.com/tutti-tosca/tutti/pkg/topology"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// recallCalls keeps the calls of the model that is being run, which may have
// begun. Those that wait for a late requirement have not, and are made anew.
func (c *completion) recallCalls() {
	dropped := map[topology.Attribute]bool{}
	for id, late := range c.past.late {
		dropped[topology.AttributeOf(topology.LateTarget(id))] = !late.GetDecided()
	}
	isDropped := func(v *modelv1.Value) bool { return dropped[topology.AttributeOf(v.GetReference())] }
	for _, call := range c.past.model.GetCalls() {
		result := topology.AttributeOf(topology.CallResult(call.GetId()))
		for _, input := range call.GetOperation().GetInputs() {
			dropped[result] = dropped[result] || value.Contains(input.GetValue(), isDropped)
		}
		if !dropped[result] {
			d := &definedCall{FunctionCall: call, earlier: true}
			put(&c.callsByKey, callKey(call), d)
			put(&c.callsByID, call.GetId(), d)
		}
	}
}

// nameCalls gives the model the calls that it reads. They are numbered only now,
// so that an id depends neither on the order of evaluation nor on a secret.
func (c *completion) nameCalls(model *modelv1.Model) {
	if len(c.newCalls) > 0 {
		c.findReaders(model, false)
	}
	for _, call := range c.past.model.GetCalls() {
		if c.callsByID[call.GetId()] != nil {
			model.Calls = append(model.Calls, call)
		}
	}
	read := slices.DeleteFunc(c.newCalls, func(d *definedCall) bool { return len(d.readers) == 0 })
	slices.SortStableFunc(read, func(a, b *definedCall) int { return cmp.Or(cmp.Compare(a.depth, b.depth), compareSites(a, b)) })
	numbers := map[string]int{}
	for _, d := range read {
		for stem := variableName(d.GetFunction()); c.callsByID[d.GetId()] != nil; {
			numbers[stem]++
			d.Id = stem + "." + strconv.Itoa(numbers[stem])
		}
		for _, reader := range d.readers {
			reader.Owner = d.GetId()
		}
		model.Calls = append(model.Calls, d.FunctionCall)
	}
}

// findReaders finds the references to new calls, wherever a model has values.
// A result that becomes part of a secret is one from the start.
func (c *completion) findReaders(message proto.Message, secret bool) {
	switch m := message.(type) {
	case *modelv1.Types, *modelv1.Range:
		return
	case interface{ GetSensitive() bool }:
		secret = secret || m.GetSensitive()
	case *modelv1.Reference:
		if d := c.callsByID[m.GetOwner()]; d != nil && !d.earlier {
			d.result().Sensitive = d.result().GetSensitive() || secret
			if d.readers = append(d.readers, m); len(d.readers) == 1 {
				c.findReaders(d.GetOperation(), false)
			}
		}
	}
	for part := range messages.Parts(message) {
		c.findReaders(part, secret)
	}
}
