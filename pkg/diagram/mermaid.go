package diagram

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tutti-tosca/tutti/pkg/printable"
)

// Mermaid returns the diagram as a Mermaid flowchart.
func (d *Diagram) Mermaid() string {
	var out, styles strings.Builder
	out.WriteString("flowchart TB\n")
	for _, b := range d.boxes {
		b.mermaid(&out, &styles, 1)
	}
	for _, a := range d.arrows {
		line := "-->"
		if a.to.kind == open {
			line = "-.->"
		}
		fmt.Fprintf(&out, "  %s %s|\"%s\"| %s\n", a.from.id, line, mermaidText(a.label), a.to.id)
	}
	return out.String() + styles.String()
}

func (b *box) mermaid(out, styles *strings.Builder, depth int) {
	fmt.Fprintf(styles, "  style %s fill:%s,stroke:%s,color:%s", b.id, b.colours().fill, b.colours().line, inkColour)
	if b.apart() {
		styles.WriteString(",stroke-dasharray:4")
	} else if b.kind == substituted {
		styles.WriteString(",stroke-width:2px")
	}
	styles.WriteString("\n")

	lines := []string{mermaidText(b.name)}
	for _, line := range b.details() {
		lines = append(lines, mermaidText(line))
	}
	if len(b.children) == 0 {
		fmt.Fprintf(out, "%s%s(\"%s\")\n", indent(depth), b.id, strings.Join(lines, "<br>"))
		return
	}
	// A subgraph leaves room for one line of title.
	fmt.Fprintf(out, "%ssubgraph %s[\"%s\"]\n", indent(depth), b.id, strings.Join(lines, " · "))
	for _, child := range b.children {
		child.mermaid(out, styles, depth+1)
	}
	fmt.Fprintf(out, "%send\n", indent(depth))
}

// mermaidText writes as entity codes whatever Mermaid could take for syntax,
// Markdown or HTML. A little punctuation is harmless inside a word.
func mermaidText(text string) string {
	runes := []rune(printable.Line(text))
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	var out strings.Builder
	for i, r := range runes {
		if inWord(i) || r == '?' || r == ',' || strings.ContainsRune("_.- ", r) && inWord(i-1) && inWord(i+1) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
