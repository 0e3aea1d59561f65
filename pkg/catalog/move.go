package catalog

import (
	"path"

	"google.golang.org/protobuf/reflect/protoreflect"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
)

// mover puts a folder before every path in what the parser has just made. It walks
// messages by their descriptors, so that it cannot miss a field which the model gains.
// What parses share, the built-in types, has no path and so is never written to.
type mover struct {
	folder string
	// moved holds the messages that have been visited, since nodes share much with their types.
	moved map[any]bool
}

func (m mover) message(message protoreflect.Message) {
	if m.moved[message.Interface()] {
		return
	}
	m.moved[message.Interface()] = true
	switch typed := message.Interface().(type) {
	case *modelv1.Range:
		m.path(&typed.File)
	case *modelv1.Processor:
		m.path(&typed.Template)
	case *modelv1.Artifact:
		if typed.GetRepository() != "" {
			typed.Repository = m.repository(typed.GetRepository())
		} else if !namespace.IsURL(typed.GetFile()) {
			m.path(&typed.File)
		}
	}
	for field, content := range message.Range {
		switch {
		case field.IsMap() && field.MapValue().Message() != nil:
			for _, entry := range content.Map().Range {
				m.message(entry.Message())
			}
		case field.IsMap() || field.Message() == nil:
		case field.IsList():
			for i := range content.List().Len() {
				m.message(content.List().Get(i).Message())
			}
		default:
			m.message(content.Message())
		}
	}
}

func (m mover) path(file *string) {
	if *file != "" {
		*file = path.Join(m.folder, *file)
	}
}

// repository gives a name that no other package's repository has.
func (m mover) repository(name string) string { return name + "@" + m.folder }
