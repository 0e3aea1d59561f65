package catalog

import (
	"path"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
)

// mover puts a folder before every path in what the parser has just made.
// What parses share, the built-in types, has no path and so is never written to.
type mover struct {
	folder string
	// moved holds the messages that have been visited, since nodes share much with their types.
	moved map[proto.Message]bool
}

func (m mover) message(message proto.Message) {
	if m.moved[message] {
		return
	}
	m.moved[message] = true
	switch typed := message.(type) {
	case *modelv1.Range:
		m.path(&typed.File)
	case *modelv1.Processor:
		m.path(&typed.Template)
	case *modelv1.Artifact:
		if typed.GetRepository() != "" {
			typed.Repository = m.repository(typed.GetRepository())
		} else if !artifact.IsURL(typed.GetFile()) {
			m.path(&typed.File)
		}
	}
	for part := range messages.Parts(message) {
		m.message(part)
	}
}

func (m mover) path(file *string) {
	if *file != "" {
		*file = path.Join(m.folder, *file)
	}
}

// repository gives a name that no other package's repository has.
func (m mover) repository(name string) string { return name + "@" + m.folder }
