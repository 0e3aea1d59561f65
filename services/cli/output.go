package cli

import (
	"bytes"
	"encoding/json"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// narration is where progress goes: out of the way of a JSON document.
func (a *app) narration() *view.Screen {
	if a.json {
		return a.stderr
	}
	return a.stdout
}

// resultf prints a line of the command's result, unless a document has that instead.
func (a *app) resultf(format string, args ...any) {
	if !a.json {
		a.stdout.Sayf(format, args...)
	}
}

// showList prints a table, or the words for an empty one, or puts the items in the document under a key.
func showList[M proto.Message](a *app, key string, items []M, none string, table func([]M)) {
	switch {
	case a.json:
		a.document[key] = exportedAll(a, items)
	case len(items) == 0:
		a.stderr.Sayf("%s", none)
	default:
		table(items)
	}
}

// noticef tells the user what the command is waiting for.
func (a *app) noticef(format string, args ...any) {
	say := func() { a.stderr.Sayf(format, args...) }
	if a.progress != nil {
		a.progress.Aside(say)
	} else {
		say()
	}
}

// marshaler defers the encoding of a part of the document until it is printed.
type marshaler func() ([]byte, error)

func (m marshaler) MarshalJSON() ([]byte, error) { return m() }

// exported returns a message as a part of the document.
func (a *app) exported(message proto.Message) json.Marshaler {
	return marshaler(func() ([]byte, error) {
		var encoded bytes.Buffer
		err := export.JSON(&encoded, message, export.Options{Locate: a.locate})
		return encoded.Bytes(), err
	})
}

func exportedAll[M proto.Message](a *app, messages []M) []json.Marshaler {
	parts := make([]json.Marshaler, len(messages))
	for i, message := range messages {
		parts[i] = a.exported(message)
	}
	return parts
}

func (a *app) printDocument() error {
	if !a.json || a.printed || len(a.document) == 0 {
		return nil
	}
	return a.printJSON(a.document)
}

func (a *app) printJSON(document any) error {
	a.printed = true
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := a.stdout.Write(printable.AppendJSON(nil, encoded.Bytes()))
	return err
}
