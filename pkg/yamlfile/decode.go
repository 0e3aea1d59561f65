package yamlfile

import (
	"bytes"
	"errors"
	"io"

	yamlv4 "go.yaml.in/yaml/v4"
	"gopkg.in/yaml.v3"
)

// decode returns the first document, and the next one that is not empty.
//
// A file that yaml.v3 refuses goes to v4, which locates errors exactly, and also
// knows the escape "\/" that YAML 1.2 added.
func decode(data []byte) ([]*yaml.Node, error) {
	v3 := yaml.NewDecoder(bytes.NewReader(data))
	if found, err := documents(func(n *yaml.Node) error { return v3.Decode(n) }); err == nil {
		return found, nil
	}
	v4, anchored := yamlv4.NewDecoder(bytes.NewReader(data)), map[*yamlv4.Node]*yaml.Node{}
	return documents(func(n *yaml.Node) error {
		var document yamlv4.Node
		err := v4.Decode(&document)
		*n = *fromV4(&document, anchored)
		return err
	})
}

func documents(next func(*yaml.Node) error) (found []*yaml.Node, err error) {
	for len(found) < 2 {
		document := &yaml.Node{}
		if err := next(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if content := document.Content[0]; found == nil || content.Kind != yaml.ScalarNode || content.Value != "" {
			found = append(found, document)
		}
	}
	return found, nil
}

// fromV4 relies on both libraries numbering kinds and styles alike.
func fromV4(from *yamlv4.Node, anchored map[*yamlv4.Node]*yaml.Node) *yaml.Node {
	n := &yaml.Node{
		Kind: yaml.Kind(from.Kind), Style: yaml.Style(from.Style), Tag: from.Tag, Value: from.Value,
		Anchor: from.Anchor, Alias: anchored[from.Alias], Line: from.Line, Column: from.Column,
	}
	if from.Anchor != "" {
		anchored[from] = n
	}
	for _, child := range from.Content {
		n.Content = append(n.Content, fromV4(child, anchored))
	}
	return n
}
