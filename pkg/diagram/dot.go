package diagram

import (
	"fmt"
	"html"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/printable"
)

// DOT returns the diagram in Graphviz's language. Arrows come in from above, so titles are below.
func (d *Diagram) DOT() string {
	var out strings.Builder
	fmt.Fprintf(&out, `digraph {
  graph [compound=true, newrank=true, labelloc=b, pad=0.2, fontname=Helvetica, fontsize=12, fontcolor=%[1]q]
  node [shape=box, margin="0.15,0.05", fontname=Helvetica, fontsize=12, fontcolor=%[1]q]
  edge [arrowsize=0.7, color=%[2]q, fontname=Helvetica, fontsize=10, fontcolor=%[2]q]
`, inkColour, faintColour)
	for _, b := range d.boxes {
		b.dot(&out, 1)
	}
	for _, a := range d.arrows {
		fmt.Fprintf(&out, "  %s -> %s [label=< %s >", a.from.id, a.to.id, dotText(a.label))
		// An arrow can stop at a cluster's border only if it crosses it.
		if len(a.from.children) > 0 && !a.from.holds(a.to) {
			fmt.Fprintf(&out, ", ltail=cluster_%s, minlen=2", a.from.id)
		}
		if len(a.to.children) > 0 && !a.to.holds(a.from) {
			fmt.Fprintf(&out, ", lhead=cluster_%s", a.to.id)
		}
		if a.to.kind == open {
			out.WriteString(", style=dashed")
		}
		out.WriteString("]\n")
	}
	out.WriteString("}\n")
	return out.String()
}

func (b *box) dot(out *strings.Builder, depth int) {
	var label strings.Builder
	fmt.Fprintf(&label, `<table border="0" cellpadding="1" cellspacing="1"><tr><td><b>%s</b></td></tr>`, dotText(b.name))
	for _, line := range b.details() {
		fmt.Fprintf(&label, `<tr><td><font point-size="9">%s</font></td></tr>`, dotText(line))
	}
	label.WriteString("</table>")
	style := "rounded,filled"
	if b.apart() {
		style += ",dashed"
	} else if b.kind == substituted {
		style = "filled,bold"
	}
	attributes := fmt.Sprintf("[label=<%s>, style=%q, fillcolor=%q, color=%q]", &label, style, b.colours().fill, b.colours().line)
	if len(b.children) == 0 {
		fmt.Fprintf(out, "%s%s %s\n", indent(depth), b.id, attributes)
		return
	}
	fmt.Fprintf(out, "%ssubgraph cluster_%s {\n%sgraph %s\n", indent(depth), b.id, indent(depth+1), attributes)
	if b.linked {
		// Edges join nodes, and a cluster is none.
		fmt.Fprintf(out, "%s%s [shape=point, style=invis]\n", indent(depth+1), b.id)
	}
	for _, child := range b.children {
		child.dot(out, depth+1)
	}
	fmt.Fprintf(out, "%s}\n", indent(depth))
}

// dotText escapes text for an HTML-like label, in which Graphviz still expands \N and its like.
func dotText(text string) string {
	return strings.ReplaceAll(html.EscapeString(printable.Line(text)), `\`, `\\`)
}
