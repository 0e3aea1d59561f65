package link

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/syntax"
)

type interfaceMap = map[string]*modelv1.Interface

// Interfaces applies a template's assignments to the interfaces of its type, owner.
func (s Scope) Interfaces(owner string, inherited map[string]*modelv1.Interface, assigned []*syntax.Interface) map[string]*modelv1.Interface {
	defer s.settle()
	s.assigning = true
	return overlay(inherited, assigned, func(all interfaceMap, d *syntax.Interface) (string, *modelv1.Interface) {
		name := s.interfaceName(all, d)
		if all[name] == nil && !d.Type.Given() {
			s.diagnostics.Errorf(diag.UnknownInterface, d.Name.Range, "%q has no interface %q", owner, name).Suggest(name, maps.Keys(all))
			return "", nil
		}
		return name, s.typedInterface(all[name], d, false)
	})
}

func (s Scope) interfaces(inherited interfaceMap, declared []*syntax.Interface) interfaceMap {
	return overlay(inherited, declared, func(all interfaceMap, d *syntax.Interface) (string, *modelv1.Interface) {
		name := s.interfaceName(all, d)
		if all[name] == nil && !d.Type.Given() {
			s.needs("type", "interface", d.Name, maps.Keys(inherited))
		}
		return name, s.typedInterface(all[name], d, true)
	})
}

// interfaceName returns the name of the interface that d means. Some files call one by its type.
func (s Scope) interfaceName(all interfaceMap, d *syntax.Interface) string {
	if all[d.Name.Text] != nil || d.Type.Given() || !s.Knows(syntax.InterfaceKind, d.Name.Text) {
		return d.Name.Text
	}
	fullName := s.Resolve(syntax.InterfaceKind, d.Name)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if all[name].Type == fullName {
			s.Slipf(diag.Nonstandard, d.Name.Range, "%q is the type of an interface, not its name", d.Name.Text).Hintf("write %q", name)
			return name
		}
	}
	return d.Name.Text
}

// typedInterface applies d to parent, which may be nil, after moving that to the type that d names.
func (s Scope) typedInterface(parent *modelv1.Interface, d *syntax.Interface, inType bool) *modelv1.Interface {
	name := s.narrow(syntax.InterfaceKind, parent.GetType(), d.Type, parent.GetRange(), s.diagnostics.Errorf)
	after := s.unsettled(syntax.InterfaceKind, name).GetInterface()
	if name != parent.GetType() {
		before := s.unsettled(syntax.InterfaceKind, parent.GetType()).GetInterface()
		parent = &modelv1.Interface{
			Type:          name,
			Description:   parent.GetDescription(),
			Inputs:        rebase(parent.GetInputs(), before.GetInputs(), after.GetInputs()),
			Operations:    rebase(parent.GetOperations(), before.GetOperations(), after.GetOperations()),
			Notifications: rebase(parent.GetNotifications(), before.GetNotifications(), after.GetNotifications()),
		}
	}
	// In 1.x, an interface type with no operations, such as the root, leaves them to the types that use it.
	return s.refineInterface(parent, d, name == "" || inType && s.names.File.Version1 && len(after.GetOperations()) == 0)
}

// refineInterface applies d to parent. Only an open interface can gain operations.
func (s Scope) refineInterface(parent *modelv1.Interface, d *syntax.Interface, open bool) *modelv1.Interface {
	i := &modelv1.Interface{
		Range:       d.Name.Range,
		Description: cmp.Or(d.Description, parent.GetDescription()),
		Type:        parent.GetType(),
		Inputs:      s.definitions(Input, parent.GetInputs(), d.Inputs),
	}
	i.Operations = s.operations("operation", i, parent.GetOperations(), d.Operations, open)
	i.Notifications = s.operations("notification", i, parent.GetNotifications(), d.Notifications, open)
	return i
}
