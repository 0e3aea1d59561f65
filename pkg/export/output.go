package export

import (
	"io"

	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const flushSize = 64 << 10

// output is a buffer that is appended to directly, and emptied between members.
type output struct {
	w      io.Writer
	buffer []byte
	err    error
	// escaped is room for one string at a time.
	escaped []byte
}

func newOutput(w io.Writer) *output { return &output{w: w} }

func (o *output) add(text string) { o.buffer = append(o.buffer, text...) }

// drain empties the buffer if it is full.
func (o *output) drain() {
	if len(o.buffer) >= flushSize {
		o.err = o.flush()
	}
}

func (o *output) newline(depth int) {
	o.drain()
	o.buffer = append(o.buffer, '\n')
	for range depth {
		o.buffer = append(o.buffer, ' ', ' ')
	}
}

func (o *output) addJSON(encoded []byte) { o.buffer = printable.AppendJSON(o.buffer, encoded) }

// addQuoted writes a string that JSON and YAML read alike.
func (o *output) addQuoted(text string) {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			o.escaped = value.AppendJSONString(o.escaped[:0], text)
			o.addJSON(o.escaped)
			return
		}
	}
	o.buffer = append(append(append(o.buffer, '"'), text...), '"')
}

func (o *output) flush() error {
	pending := o.buffer
	o.buffer = o.buffer[:0]
	if o.err != nil {
		return o.err
	}
	_, err := o.w.Write(pending)
	return err
}
