package yamlfile

import (
	"gopkg.in/yaml.v3"

	"github.com/tutti-tosca/tutti/pkg/diag"
)

// bytesPerNode is how much text counts as one node towards MaxExpansion.
const bytesPerNode = 64

// builder turns the library's nodes into Nodes, in source order.
type builder struct {
	file        string
	source      cursor
	diagnostics *diag.List
	// anchors holds those that are complete: any other alias is inside its anchor.
	anchors map[*yaml.Node]anchor
	// spare holds nodes that are allocated together, as a large file has a great many.
	spare []Node

	size     int // of the document so far, with aliases expanded
	expanded int // the part of size that aliases added
	deepest  int // since the innermost anchor began
	refused  bool
}

type anchor struct {
	node         *Node
	size, height int
}

func newBuilder(file string, data []byte, diagnostics *diag.List) *builder {
	return &builder{file: file, source: newCursor(data), diagnostics: diagnostics, anchors: map[*yaml.Node]anchor{}}
}

func (b *builder) document(content *yaml.Node) *Node {
	if root := b.build(content, 0); !b.refused {
		return root
	}
	return nil
}

func (b *builder) build(from *yaml.Node, depth int) *Node {
	switch {
	case from.Kind == yaml.AliasNode:
		return b.alias(from, depth)
	case from.Anchor == "":
		return b.node(from, depth)
	}
	size, deepest := b.size, b.deepest
	b.deepest = depth
	n := b.node(from, depth)
	n.Anchored = true
	b.anchors[from] = anchor{n, b.size - size, b.deepest - depth}
	b.deepest = max(b.deepest, deepest)
	return n
}

func (b *builder) at(from *yaml.Node) *Node {
	if len(b.spare) == 0 {
		// Small at first, as each built-in type is a file of a few nodes.
		b.spare = make([]Node, min(128, 4+b.size/4))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	n.file, n.start = b.file, position{uint32(from.Line), uint32(from.Column)}
	return n
}

func (b *builder) alias(from *yaml.Node, depth int) *Node {
	here := b.at(from)
	here.end = b.source.skip(here.start, "*"+from.Value)
	target, complete := b.anchors[from.Alias]
	if !complete {
		b.refuse(diag.AliasCycle, here, "alias %q is inside the value that it stands for", from.Value)
		return here
	}
	b.size += target.size
	if b.expanded += target.size; b.expanded > MaxExpansion {
		b.refuse(diag.LimitExceeded, here, "aliases expand to more than %d values", MaxExpansion)
	}
	if !b.reach(here, depth+target.height) {
		return here
	}
	return target.node
}

// reach notes a depth, and reports whether building can go on.
func (b *builder) reach(n *Node, depth int) bool {
	if b.deepest = max(b.deepest, depth); depth > MaxDepth {
		b.refuse(diag.LimitExceeded, n, "lists and maps nest more than %d deep", MaxDepth)
	}
	return !b.refused
}

func (b *builder) refuse(code diag.Code, n *Node, format string, args ...any) {
	if !b.refused {
		b.diagnostics.Errorf(code, n.Range(), format, args...)
	}
	b.refused = true
}

func (b *builder) node(from *yaml.Node, depth int) *Node {
	n := b.at(from)
	if !b.reach(n, depth) {
		return n
	}
	b.size += 1 + len(from.Value)/bytesPerNode
	switch from.Kind {
	case yaml.SequenceNode:
		n.Kind, n.Items = List, make([]*Node, len(from.Content))
		b.source.open(n.start, from)
		for i, item := range from.Content {
			n.Items[i] = b.build(item, depth+1)
		}
		n.end = b.source.close(from, "]")
	case yaml.MappingNode:
		b.source.open(n.start, from)
		n.Kind, n.Entries = Map, b.entries(from.Content, depth+1)
		n.end = b.source.close(from, "}")
	default:
		n.Kind, n.Text, n.end = Text, from.Value, b.source.scalar(n.start, from)
		if from.Style == 0 {
			n.Kind = plainKind(from.Value)
			b.checkPlain(n)
		}
	}
	if from.Style&yaml.TaggedStyle != 0 {
		b.applyTag(n, from.Tag)
	}
	return n
}

func (b *builder) applyTag(n *Node, tag string) {
	kind, known := tagKind(tag)
	n.Legacy = tag == "!!binary" || tag == "!!timestamp"
	actual := n.Kind
	if n.IsScalar() && kind != Text {
		actual = plainKind(n.Text)
	}
	switch {
	case !known:
		// It is not named, as it may be a secret that begins with "!".
		b.diagnostics.Errorf(diag.Unsupported, n.Range(), `the "!" here begins a YAML tag, which is not supported`).Hintf(quoteHint)
	case actual == kind, actual == Integer && kind == Float:
		n.Kind = kind
	default:
		b.diagnostics.Errorf(diag.YAMLSyntax, n.Range(), "the tag %s is on something that is not %s", tag, kind)
	}
}

// entries builds a map. Its own keys win over merged ones, and an earlier merge over a later.
func (b *builder) entries(content []*yaml.Node, depth int) []Entry {
	set := entrySet{entries: make([]Entry, 0, len(content)/2)}
	var merges []*Node
	for i := 0; i < len(content); i += 2 {
		key, value := b.build(content[i], depth), b.build(content[i+1], depth)
		switch {
		case content[i].Tag != "!!merge":
			if first := set.add(Entry{key, value}); first != nil && !b.refused {
				b.diagnostics.Errorf(diag.DuplicateKey, key.Range(), "key %q is given twice", key.Text).
					Relatedf(first.Range(), "it is first given here")
			}
		case value.Kind == List:
			merges = append(merges, value.Items...)
		default:
			merges = append(merges, value)
		}
		// The library's nodes are most of a large file's memory, so they go as soon as they are read.
		content[i], content[i+1] = nil, nil
	}
	for _, merged := range merges {
		if merged.Kind != Map && !b.refused {
			b.diagnostics.Errorf(diag.YAMLSyntax, merged.Range(), `"<<" merges maps, and this is %s`, merged.Kind)
		}
		for _, entry := range merged.Entries {
			set.add(entry)
		}
	}
	return set.entries
}

// entrySet gathers entries whose scalar keys are distinct.
type entrySet struct {
	entries []Entry
	index   map[string]*Node // made once a scan would be slower
}

// add takes an entry in, unless its key is there already: then it returns that key.
func (s *entrySet) add(entry Entry) *Node {
	if entry.Key.IsScalar() {
		if first := s.find(entry.Key.Text); first != nil {
			return first
		}
		if s.index != nil {
			s.index[entry.Key.Text] = entry.Key
		}
	}
	s.entries = append(s.entries, entry)
	return nil
}

func (s *entrySet) find(text string) *Node {
	const longestScan = 16
	if s.index == nil && len(s.entries) > longestScan {
		s.index = make(map[string]*Node, cap(s.entries))
		for _, entry := range s.entries {
			if entry.Key.IsScalar() {
				s.index[entry.Key.Text] = entry.Key
			}
		}
	}
	if s.index != nil {
		return s.index[text]
	}
	for _, entry := range s.entries {
		if entry.Key.IsScalar() && entry.Key.Text == text {
			return entry.Key
		}
	}
	return nil
}
