// Package diagram draws a model or a normalized template, as DOT or Mermaid.
//
// A node is a box, which holds the nodes that it hosts or that substitute it. Any
// other relationship is an arrow. What the template does not itself provide, an
// outside node or the target of an open requirement, is drawn apart.
package diagram

import (
	"slices"
	"strconv"
	"strings"
)

// Diagram is a topology that is ready to be written.
type Diagram struct {
	boxes  []*box
	arrows []arrow
	named  map[string]*box
}

type kind int

const (
	ordinary kind = iota
	substituted
	outside
	open
	// frame gathers boxes, and is no node itself.
	frame
)

type box struct {
	// id is made up, so that a name is never anything but a label.
	id             string
	name, nodeType string
	note           string
	kind           kind
	colour         colour
	// within is the substituted node that this one is part of.
	within, parent *box
	children       []*box
	// first and last number the box and the last one inside it, in the order of drawing.
	first, last int
	// linked means that an arrow starts or ends here.
	linked bool
}

type arrow struct {
	from, to *box
	label    string
	hosting  bool
}

func newDiagram() *Diagram { return &Diagram{named: map[string]*box{}} }

func (d *Diagram) add(b *box) *box {
	b.id = "n" + strconv.Itoa(len(d.boxes))
	d.boxes = append(d.boxes, b)
	return b
}

// leaveOpen adds a requirement that has no target.
func (d *Diagram) leaveOpen(from *box, requirement, wanted, note string) {
	d.arrows = append(d.arrows, arrow{from: from, to: d.add(&box{name: "?", nodeType: wanted, note: note, kind: open}), label: requirement})
}

// arrange nests the boxes, and leaves only the outermost in d.boxes.
func (d *Diagram) arrange() *Diagram {
	d.nestHosted()
	all := slices.Clone(d.boxes)
	frames := map[kind]*box{
		outside: d.add(&box{name: "outside", kind: frame}),
		open:    d.add(&box{name: "open requirements", kind: frame}),
	}
	d.boxes = nil
	for _, b := range all {
		if b.parent == nil {
			b.parent = b.within
		}
		if apart := frames[b.kind]; apart != nil {
			b.parent = apart
		}
		if b.parent == nil {
			d.boxes = append(d.boxes, b)
		} else {
			b.parent.children = append(b.parent.children, b)
		}
	}
	for _, apart := range []*box{frames[outside], frames[open]} {
		if len(apart.children) > 0 {
			d.boxes = append(d.boxes, apart)
		}
	}
	number(d.boxes, 0)
	for _, a := range d.arrows {
		a.from.linked, a.to.linked = true, true
	}
	return d
}

// nestHosted turns each node's first hosting arrow into nesting, unless that
// would take the node out of its substitution, or close a loop of hosts.
func (d *Diagram) nestHosted() {
	// above leads from a nested box towards its outermost host.
	above := map[*box]*box{}
	outermost := func(b *box) *box {
		for above[b] != nil {
			if next := above[above[b]]; next != nil {
				above[b] = next
			}
			b = above[b]
		}
		return b
	}
	d.arrows = slices.DeleteFunc(d.arrows, func(a arrow) bool {
		guest, host := a.from, a.to
		if !a.hosting || guest.parent != nil || guest.within != host.within || guest.apart() || host.apart() || outermost(host) == guest {
			return false
		}
		guest.parent, above[guest] = host, host
		return true
	})
}

func number(boxes []*box, last int) int {
	for _, b := range boxes {
		b.first = last + 1
		b.last = number(b.children, b.first)
		last = b.last
	}
	return last
}

func (b *box) holds(other *box) bool { return b.first <= other.first && other.first <= b.last }

// apart reports that the template does not itself provide what the box stands for.
func (b *box) apart() bool { return b.kind == outside || b.kind == open || b.kind == frame }

// details returns the lines under a box's name.
func (b *box) details() []string {
	return slices.DeleteFunc([]string{b.nodeType, b.note}, func(line string) bool { return line == "" })
}

// indent stops growing, so that a long chain of hosts takes linear space.
func indent(depth int) string { return strings.Repeat("  ", min(depth, 10)) }
