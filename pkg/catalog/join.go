package catalog

import (
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/parser"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/pkg/typeset"
)

// Parse reads a package that source.Check has accepted, and joins its parts to its
// template. The template is nil if any diagnostic is an error.
func Parse(pkg *modelv1.Package) (*modelv1.Template, []*modelv1.Diagnostic, error) {
	files := source.FS(pkg)
	main := parser.Parse(files, pkg.GetEntry(), parser.Options{Others: pkg.GetOthers()})
	if main.Template == nil || len(pkg.GetParts()) == 0 {
		return main.Template, main.Diagnostics, nil
	}
	joiner := NewJoiner(main.Template, files)
	joiner.note("", pkg.GetFiles())
	var diagnostics diag.List
	diagnostics.Add(main.Diagnostics...)
	for _, part := range pkg.GetParts() {
		own, err := fs.Sub(files, part.GetFolder())
		if err != nil {
			return nil, nil, err
		}
		joiner.join(part.GetFolder(), parser.Parse(own, part.GetEntry(), parser.Options{Others: part.GetOthers()}), &diagnostics)
	}
	if diagnostics.Errors() > 0 {
		return nil, diagnostics.All(), nil
	}
	return main.Template, diagnostics.All(), nil
}

// Joiner adds the templates of other packages to one that has just been parsed.
type Joiner struct {
	template *modelv1.Template
	files    fs.FS
	// digests holds what is known of the files, by their paths in the joined package.
	digests map[string]string
	// parts lists the paths in each part's folder.
	parts map[string][]string
}

// NewJoiner returns a Joiner that changes template, which was read from files.
func NewJoiner(template *modelv1.Template, files fs.FS) *Joiner {
	return &Joiner{template: template, files: files, digests: map[string]string{}, parts: map[string][]string{}}
}

// Join adds a package's templates, as they would be read from a folder of the joined
// package. It takes parsed for its own, and reports that result's diagnostics too.
func (j *Joiner) Join(folder string, pkg *modelv1.Package, parsed parser.Result, diagnostics *diag.List) {
	j.note(folder, pkg.GetFiles())
	j.join(folder, parsed, diagnostics)
}

func (j *Joiner) note(folder string, files []*modelv1.File) {
	for _, file := range files {
		name := path.Join(folder, file.GetPath())
		j.digests[name] = file.GetDigest()
		if part, _ := source.SplitPart(name); part != "" && !source.IsMetadata(strings.TrimPrefix(name, part+"/")) {
			j.parts[part] = append(j.parts[part], name)
		}
	}
}

func (j *Joiner) join(folder string, parsed parser.Result, diagnostics *diag.List) {
	move := mover{folder: folder, moved: map[proto.Message]bool{}}
	for _, d := range parsed.Diagnostics {
		move.message(d)
	}
	diagnostics.Add(parsed.Diagnostics...)
	into, from := j.template, parsed.Template
	if from == nil {
		return
	}
	move.message(from)

	into.Secrets = append(into.Secrets, from.GetSecrets()...)
	var clashes diag.List
	into.Types = typeset.Merge(into.GetTypes(), from.GetTypes(), &clashes)
	diag.Withhold(clashes.All(), into.GetSecrets())
	diagnostics.Add(clashes.All()...)

	repositories := map[string]*modelv1.Repository{}
	maps.Copy(repositories, into.GetRepositories())
	for name, repository := range from.GetRepositories() {
		repositories[move.repository(name)] = repository
	}
	into.Repositories = repositories

	for _, t := range substituting(from) {
		same := func(known *modelv1.Template) bool {
			return j.identical(t.GetRange().GetFile(), known.GetRange().GetFile())
		}
		if !slices.ContainsFunc(substituting(into), same) {
			into.Substitutes = append(into.Substitutes, t)
		}
	}
	into.Subtopologies = append(into.Subtopologies, from.GetSubtopologies()...)
	from.Types, from.Repositories, from.Secrets, from.Substitutes, from.Subtopologies = nil, nil, nil, nil, nil
}

// identical reports whether a part's template is a copy of another: the two files
// are equal, and so are any that both packages have in the same place from there.
// A script that differs thus makes a different template.
func (j *Joiner) identical(file, other string) bool {
	if j.digest(file) != j.digest(other) {
		return false
	}
	part, _ := source.SplitPart(file)
	otherPart, _ := source.SplitPart(other)
	for _, name := range j.parts[part] {
		twin := path.Join(path.Dir(other), relative(path.Dir(file), name))
		if within, _ := source.SplitPart(twin); within != otherPart {
			continue
		}
		if sum := j.digest(twin); sum != "" && sum != j.digest(name) {
			return false
		}
	}
	return true
}

// relative returns the way from a folder to a file, both of one part.
func relative(folder, file string) string {
	if rest, ok := strings.CutPrefix(file, folder+"/"); ok {
		return rest
	}
	return "../" + relative(path.Dir(folder), file)
}

// digest returns "" for a file that is not there.
func (j *Joiner) digest(name string) string {
	sum, known := j.digests[name]
	if known {
		return sum
	}
	if info, err := fs.Stat(j.files, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if file, err := j.files.Open(name); err == nil {
		defer file.Close()
		hasher := digest.NewHasher()
		if _, err := io.Copy(hasher, file); err == nil {
			sum = hasher.Digest()
		}
	}
	j.digests[name] = sum
	return sum
}
