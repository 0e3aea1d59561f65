// Package export writes Tutti's messages as plain YAML or JSON, for people and
// for tools that do not speak protobuf.
//
// A message is a map with the field names of its definition. Empty fields are
// left out, but numbers are not. Maps are sorted by key, an enum is its short
// name in lower case, a TOSCA value is plain data, and a sensitive value is the
// text "(sensitive)". Output is streamed, and the same for equal messages.
package export

import (
	"fmt"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Version is that of the format in docs/model.md. It rises when a field goes or
// changes its meaning, and not when one is added.
const Version = 1

// Options vary what is written.
type Options struct {
	// Locate turns a range's file into a path that the reader can open. Without
	// it, ranges are left out.
	Locate func(file string) string
	// Versioned starts the document with its format, such as "tutti.model/1".
	Versioned bool
	// Compact puts JSON on one line.
	Compact bool
}

// JSON writes a message as a JSON document.
func JSON(w io.Writer, message proto.Message, options Options) error {
	out := newOutput(w)
	return write(out, &jsonSyntax{output: out, compact: options.Compact}, message, options)
}

// YAML writes a message as a YAML document.
func YAML(w io.Writer, message proto.Message, options Options) error {
	out := newOutput(w)
	return write(out, &yamlSyntax{output: out}, message, options)
}

func write(out *output, to syntax, message proto.Message, options Options) error {
	e := encoder{syntax: to, options: options, layouts: map[protoreflect.MessageDescriptor][]field{}}
	if options.Versioned {
		e.open(mapping)
		e.key("format")
		e.text(fmt.Sprintf("tutti.%s/%d", strings.ToLower(string(proto.MessageName(message).Name())), Version))
		e.members(message.ProtoReflect(), false)
		e.close(mapping)
	} else {
		e.message(message.ProtoReflect())
	}
	out.newline(0)
	return out.flush()
}

// syntax is what differs between JSON and YAML. Each value within a collection
// is announced by key or item.
type syntax interface {
	open(c collection)
	close(c collection)
	key(name string)
	item()
	text(text string)
	// literal writes a value that is already encoded as JSON.
	literal(encoded []byte)
}

// collection holds the brackets of a map or a list.
type collection string

const (
	mapping  collection = "{}"
	sequence collection = "[]"
)
