package export

type jsonSyntax struct {
	*output
	compact bool
	depth   int
	// empty means that the innermost collection has no member yet.
	empty bool
}

func (j *jsonSyntax) open(c collection) {
	j.add(string(c[:1]))
	j.depth++
	j.empty = true
}

func (j *jsonSyntax) close(c collection) {
	j.depth--
	if !j.empty && !j.compact {
		j.newline(j.depth)
	}
	j.add(string(c[1:]))
	j.empty = false
}

func (j *jsonSyntax) item() {
	if !j.empty {
		j.add(",")
	}
	if j.compact {
		j.drain()
	} else {
		j.newline(j.depth)
	}
	j.empty = false
}

func (j *jsonSyntax) key(name string) {
	j.item()
	j.addQuoted(name)
	j.add(":")
	if !j.compact {
		j.add(" ")
	}
}

func (j *jsonSyntax) text(text string)       { j.addQuoted(text) }
func (j *jsonSyntax) literal(encoded []byte) { j.addJSON(encoded) }
