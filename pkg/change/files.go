package change

import (
	"path"
	"slices"

	"github.com/tutti-tosca/tutti/pkg/artifact"
	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// changedFiles returns the changed files that no node or relationship names or, as a last resort, all of them.
func (c *comparison) changedFiles(all bool) (causes []*modelv1.Cause) {
	before, after := byPath(c.record.EditionOf()), byPath(c.edition)
	var named map[string]bool
	for _, name := range namesOf(before, after) {
		was, is := before[name], after[name]
		if !all && (was.GetDefinition() || is.GetDefinition()) || sameFile(was, is) {
			continue
		}
		if !all && named == nil {
			named = map[string]bool{}
			c.before.addNamedFiles(named)
			c.after.addNamedFiles(named)
		}
		if isWithin(named, name) {
			continue
		}
		subject := "file " + value.Describe(value.Text(name))
		switch {
		case was == nil:
			subject += " is new"
		case is == nil:
			subject += " is gone"
		default:
			subject += " differs"
		}
		causes = append(causes, &modelv1.Cause{Subject: subject})
	}
	return causes
}

// sameFile reports whether two files differ at most in how an editor has saved them. Either may be nil.
func sameFile(a, b *modelv1.File) bool {
	switch {
	case a == nil || b == nil || a.GetDefinition() != b.GetDefinition():
		return false
	case !a.GetDefinition():
		return digestAsRun(a) == digestAsRun(b) && a.GetExecutable() == b.GetExecutable()
	case a.GetDigest() == b.GetDigest():
		return true
	}
	var problems diag.List
	was, is := yamlfile.Read("", a.GetContent(), &problems), yamlfile.Read("", b.GetContent(), &problems)
	return problems.Errors() == 0 && sameYAML(was, is)
}

func sameYAML(a, b *yamlfile.Node) bool {
	return a.Kind == b.Kind && a.Legacy == b.Legacy && a.Text == b.Text && slices.EqualFunc(a.Items, b.Items, sameYAML) &&
		slices.EqualFunc(a.Entries, b.Entries, func(a, b yamlfile.Entry) bool { return sameYAML(a.Key, b.Key) && sameYAML(a.Value, b.Value) })
}

func byPath(edition *modelv1.Edition) map[string]*modelv1.File {
	files := map[string]*modelv1.File{}
	for _, file := range edition.GetPackage().GetFiles() {
		files[file.GetPath()] = file
	}
	return files
}

func isWithin(paths map[string]bool, file string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if paths[file] {
			return true
		}
	}
	return false
}

// addNamedFiles adds the paths of the artifacts that are judged with a node, a relationship or a call.
func (s side) addNamedFiles(named map[string]bool) {
	add := func(artifacts ...*modelv1.Artifact) {
		for _, a := range artifacts {
			named[artifact.Path(s.Model().GetRepositories(), a)] = true
		}
	}
	addOperations := func(owner string) {
		for _, iface := range s.Interfaces(owner) {
			for _, operation := range iface.GetOperations() {
				add(operation.GetImplementation().GetPrimary())
				add(operation.GetImplementation().GetDependencies()...)
			}
		}
	}
	for _, node := range s.Model().GetNodes() {
		if isTransient(node) {
			continue
		}
		addOperations(node.GetId())
		for _, a := range node.GetArtifacts() {
			add(a)
		}
	}
	for _, r := range s.Model().GetRelationships() {
		addOperations(r.GetId())
	}
	for _, call := range s.Model().GetCalls() {
		addOperations(call.GetId())
	}
}
