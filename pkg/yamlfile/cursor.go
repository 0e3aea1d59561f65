package yamlfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// cursor finds where nodes end, which the library does not say. It only moves
// forwards, so a file that is one long line costs no more than any other. Where
// the source is not what a node leads it to expect, the end is unknown.
type cursor struct {
	rest []byte
	at   position
	// end is that of the last thing read.
	end position
}

func newCursor(data []byte) cursor { return cursor{rest: data, at: position{1, 1}} }

// step moves over one character or line break.
func (c *cursor) step() {
	r, size := utf8.DecodeRune(c.rest)
	if r == '\r' && len(c.rest) > 1 && c.rest[1] == '\n' {
		size++
	}
	c.rest = c.rest[size:]
	switch r {
	case '\n', '\r', '\u0085', '\u2028', '\u2029':
		c.at = position{c.at.line + 1, 1}
	default:
		c.at.column++
	}
}

func (c *cursor) seek(to position) bool {
	for len(c.rest) > 0 && (c.at.line < to.line || c.at.line == to.line && c.at.column < to.column) {
		c.step()
	}
	return c.at == to && len(c.rest) > 0
}

// skip moves over text that is expected on one line at start, and returns its end.
func (c *cursor) skip(start position, text string) position {
	c.end = position{}
	if c.seek(start) && len(c.rest) >= len(text) && string(c.rest[:len(text)]) == text {
		c.rest = c.rest[len(text):]
		c.at.column += uint32(utf8.RuneCountInString(text))
		c.end = c.at
	}
	return c.end
}

func (c *cursor) scalar(start position, n *yaml.Node) position {
	switch {
	case n.Style == yaml.DoubleQuotedStyle:
		return c.quoted(start, `"`, `\`)
	case n.Style == yaml.SingleQuotedStyle:
		return c.quoted(start, `'`, `''`)
	case n.Style != 0:
		c.end = position{}
		return c.end
	case n.Value == "":
		return position{}
	default:
		return c.skip(start, n.Value)
	}
}

// quoted moves over a quoted scalar, in which an escape takes two characters.
func (c *cursor) quoted(start position, quote, escape string) position {
	if c.skip(start, quote) == (position{}) {
		return c.end
	}
	for len(c.rest) > 0 {
		if bytes.HasPrefix(c.rest, []byte(escape)) {
			c.step()
		} else if c.rest[0] == quote[0] {
			break
		}
		c.step()
	}
	return c.skip(c.at, quote)
}

// open moves over the bracket of an empty flow collection, which has no content to lead past it.
func (c *cursor) open(start position, n *yaml.Node) {
	if len(n.Content) == 0 {
		bracket := "["
		if n.Kind == yaml.MappingNode {
			bracket = "{"
		}
		c.skip(start, bracket)
	}
}

// close returns the end of a collection whose content has been read.
func (c *cursor) close(n *yaml.Node, bracket string) position {
	if n.Style&yaml.FlowStyle == 0 || c.end == (position{}) {
		return c.end
	}
	for len(c.rest) > 0 && strings.IndexByte(" \t\r\n,:", c.rest[0]) >= 0 {
		c.step()
	}
	// The map in [key: value] has no brackets of its own.
	if bracket == "}" && !bytes.HasPrefix(c.rest, []byte("}")) {
		return c.end
	}
	return c.skip(c.at, bracket)
}
