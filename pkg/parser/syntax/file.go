// Package syntax is what a TOSCA file declares, in one form for every version of
// the standard. Names are as the author wrote them, and nothing is inherited
// yet: what a declaration leaves out is the zero value.
package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Name is a name and the place where it is written.
type Name struct {
	// Text is empty if the name is absent, or malformed and already reported.
	Text  string
	Range *modelv1.Range
}

// Given reports whether anything was written, even something malformed.
func (n Name) Given() bool { return n.Text != "" || n.Range != nil }

// File is one TOSCA file.
type File struct {
	// Path is empty for a built-in profile.
	Path  string
	Range *modelv1.Range
	// Version1 is set for Simple Profile 1.x, in which a slip whose meaning is plain is only a warning.
	Version1 bool
	// Overrides is set before 1.3, which brought refinement: a schema that is
	// restated with its type and constraints replaces the inherited constraints.
	Overrides bool
	// Primitives names the data types that the file's version of TOSCA builds in.
	Primitives []string
	// Profile is the name by which 2.0 files can import this one.
	Profile Name
	// Namespace is the URI that qualifies a 1.x file's types.
	Namespace    string
	Description  string
	Metadata     map[string]*modelv1.Value
	Imports      []*Import
	Repositories []*Repository
	Types        []*Type
	Topology     *Topology
	// Functions are those of the topology, which may refine those among the Types.
	Functions []*Type
	// Calls lists the calls of functions that the file's version does not have built in.
	Calls []*modelv1.Value
	// Mentions lists the type names inside the file's values.
	Mentions []Mention
}

// Import brings in the types of another file.
type Import struct {
	// One of File and Profile has text, unless the import is malformed.
	File, Profile, Repository, Prefix Name
	// Sensitive is set if File is a URL that may hold a secret.
	Sensitive bool
}

// Repository is a place outside the package that holds files.
type Repository struct {
	Name        Name
	Description string
	// URL has no user or password: those that it was written with are in Credential.
	URL        Name
	Credential *modelv1.Value
	// Sensitive is set if the URL, as it was written, may hold a secret.
	Sensitive bool
}

// Mention is a function's argument that names a type. Linking replaces its text
// with the type's full name.
type Mention struct {
	Kind     Kind
	Argument *modelv1.Value
	// OrOther is set where the text may instead name something that is not a type.
	OrOther bool
}

// Malformed stands for a value that has been reported. It is a stub, so no type
// finds fault with it again.
func Malformed() *modelv1.Value {
	return &modelv1.Value{Kind: &modelv1.Value_Call{Call: &modelv1.Call{}}}
}
