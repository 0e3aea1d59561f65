package export

import "strings"

// maxSimpleKey keeps a key, even with every byte escaped, within the 1024
// characters that YAML allows one that has no "?" before it.
const maxSimpleKey = 160

type yamlSyntax struct {
	*output
	depth int
	// empty means that the innermost collection has no member yet.
	empty bool
	// afterKey means that the line so far ends in a colon.
	afterKey bool
}

func (y *yamlSyntax) open(collection) {
	y.depth++
	y.empty = true
}

func (y *yamlSyntax) close(c collection) {
	y.depth--
	if y.empty {
		y.space()
		y.add(string(c))
	}
	y.empty = false
}

// member starts a line, except for a first member that can share that of a dash.
func (y *yamlSyntax) member() {
	if !y.empty || y.afterKey {
		y.newline(y.depth - 1)
	}
	y.empty, y.afterKey = false, false
}

func (y *yamlSyntax) item() {
	y.member()
	y.add("- ")
}

func (y *yamlSyntax) key(name string) {
	y.member()
	if len(name) > maxSimpleKey {
		y.add("? ")
		y.text(name)
		y.newline(y.depth - 1)
	} else {
		y.text(name)
	}
	y.add(":")
	y.afterKey = true
}

func (y *yamlSyntax) text(text string) {
	y.space()
	if isPlain(text) {
		y.add(text)
	} else {
		y.addQuoted(text)
	}
}

func (y *yamlSyntax) literal(encoded []byte) {
	y.space()
	y.addJSON(encoded)
}

func (y *yamlSyntax) space() {
	if y.afterKey {
		y.add(" ")
	}
	y.afterKey = false
}

// isPlain reports whether YAML 1.1 and 1.2 both read unquoted text as that text.
func isPlain(text string) bool {
	if text == "" || text[len(text)-1] == ' ' || text[len(text)-1] == ':' {
		return false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '/', c == '$':
		case i == 0:
			return false
		case '0' <= c && c <= '9', c == '_', strings.IndexByte(" .,-+=@()'", c) >= 0:
		case c != ':' || text[i+1] == ' ':
			return false
		}
	}
	if len(text) > len("false") {
		return true
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return false
	}
	return true
}
