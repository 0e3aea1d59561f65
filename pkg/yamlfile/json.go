package yamlfile

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// jsonReader reads JSON, which YAML 1.2 includes. The YAML library does not: it
// refuses some tabs, "\/", surrogate pairs and long keys.
type jsonReader struct {
	data    []byte
	decoder *json.Decoder
	source  cursor
}

// readJSON returns nil unless the file is a JSON object or array.
func readJSON(data []byte) *yaml.Node {
	if text := bytes.TrimSpace(data); len(text) == 0 || text[0] != '{' && text[0] != '[' || !json.Valid(data) || !utf8.Valid(data) {
		return nil
	}
	r := jsonReader{data: data, decoder: json.NewDecoder(bytes.NewReader(data)), source: newCursor(data)}
	r.decoder.UseNumber()
	return r.node()
}

// node ignores the decoder's errors, as the text is known to be valid.
func (r *jsonReader) node() *yaml.Node {
	rest := bytes.TrimLeft(r.data[r.decoder.InputOffset():], " \t\r\n,:")
	for len(r.source.rest) > len(rest) {
		r.source.step()
	}
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: int(r.source.at.line), Column: int(r.source.at.column)}
	token, _ := r.decoder.Token()
	switch token := token.(type) {
	case json.Delim:
		if n.Kind, n.Style = yaml.SequenceNode, yaml.FlowStyle; token == '{' {
			n.Kind = yaml.MappingNode
		}
		for r.decoder.More() {
			n.Content = append(n.Content, r.node())
		}
		_, _ = r.decoder.Token()
	case string:
		n.Value, n.Style = token, yaml.DoubleQuotedStyle
	default:
		n.Value = string(r.data[len(r.data)-len(rest) : r.decoder.InputOffset()])
	}
	return n
}
