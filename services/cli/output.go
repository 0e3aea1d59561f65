package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tutti-tosca/tutti/pkg/diag"
	"github.com/tutti-tosca/tutti/pkg/export"
	"github.com/tutti-tosca/tutti/pkg/parser/namespace"
	"github.com/tutti-tosca/tutti/pkg/printable"
	"github.com/tutti-tosca/tutti/pkg/source"
	"github.com/tutti-tosca/tutti/services/cli/view"
)

// formatFlag is --format: a choice between JSON and the command's usual form.
type formatFlag struct {
	usual string
	json  *bool
	// github is nil unless the command also offers GitHub's annotations.
	github *bool
}

func (f formatFlag) Type() string {
	if f.github != nil {
		return f.usual + "|json|github"
	}
	return f.usual + "|json"
}

func (f formatFlag) String() string {
	if *f.json {
		return "json"
	}
	return f.usual
}

func (f formatFlag) Set(name string) error {
	choices := strings.Split(f.Type(), "|")
	if !slices.Contains(choices, name) {
		return fmt.Errorf("it must be %s or %s", strings.Join(choices[:len(choices)-1], ", "), choices[len(choices)-1])
	}
	if *f.json = name == "json"; f.github != nil {
		*f.github = name == "github"
	}
	return nil
}

// asksForJSON finds --format json in a command line that could not be parsed.
func asksForJSON(args []string) bool {
	at := slices.Index(args, "--format")
	return slices.Contains(args, "--format=json") || at >= 0 && at+1 < len(args) && args[at+1] == "json"
}

// narration is where progress goes: out of the way of a JSON document.
func (a *app) narration() *view.Screen {
	if a.json {
		return a.stderr
	}
	return a.stdout
}

// noticef tells the user what the command is waiting for.
func (a *app) noticef(format string, args ...any) {
	say := func() { a.stderr.Sayf(format, args...) }
	if a.progress != nil {
		a.progress.Aside(say)
	} else {
		say()
	}
}

// setOrigin names the folder or archive of the package at hand, or "" if it is
// not known on this machine.
func (a *app) setOrigin(root string) {
	// Without a working directory, paths stay absolute.
	workingDir, _ := os.Getwd()
	a.locate = func(file string) string {
		if a.gatheredFrom != nil {
			file = a.gatheredFrom(file)
		}
		root := root
		if folder, rest := source.SplitPart(file); folder != "" {
			if root = a.session.origin(folder); root != "" {
				file = rest
			}
		}
		if namespace.IsURL(file) || root == "" && !filepath.IsAbs(file) {
			return file
		}
		return source.Locate(root, file, workingDir)
	}
	a.stdout.Locate, a.stderr.Locate = a.locate, a.locate
}

// showFindings prints the diagnostics gathered so far, or puts them in the
// document. It returns how many are errors.
func (a *app) showFindings() int {
	findings := diag.Grade(a.findings.All(), a.strict)
	a.findings = diag.List{}
	switch {
	case a.github:
		for _, finding := range findings {
			_, _ = io.WriteString(a.stdout, diag.Renderer{Locate: a.locate}.GitHub(finding))
		}
	case !a.json || a.printed:
		a.stderr.Diagnostics(findings)
	case len(findings) > 0:
		a.document["diagnostics"] = marshaler(func() ([]byte, error) { return diag.Renderer{Locate: a.locate}.JSON(findings) })
	}
	var distinct diag.List
	distinct.Add(findings...)
	return distinct.Errors()
}

// settle shows the diagnostics, and ends the command if any is an error.
func (a *app) settle() error {
	a.document["diagnostics"] = []any{}
	if count := a.showFindings(); count > 0 {
		return fmt.Errorf("found %s", view.Count(count, "problem"))
	}
	return nil
}

// marshaler defers the encoding of a part of the document until it is printed.
type marshaler func() ([]byte, error)

func (m marshaler) MarshalJSON() ([]byte, error) { return m() }

// exported returns a message as a part of the document.
func (a *app) exported(message proto.Message) json.Marshaler {
	return marshaler(func() ([]byte, error) {
		var encoded bytes.Buffer
		err := export.JSON(&encoded, message, export.Options{Locate: a.locate})
		return encoded.Bytes(), err
	})
}

func exportedAll[M proto.Message](a *app, messages []M) []json.Marshaler {
	parts := make([]json.Marshaler, len(messages))
	for i, message := range messages {
		parts[i] = a.exported(message)
	}
	return parts
}

func (a *app) printDocument() error {
	if !a.json || a.printed || len(a.document) == 0 {
		return nil
	}
	return a.printJSON(a.document)
}

func (a *app) printJSON(document any) error {
	a.printed = true
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	_, err := a.stdout.Write(printable.AppendJSON(nil, encoded.Bytes()))
	return err
}

// commandLine returns a command about a deployment, ready to be pasted.
func (a *app) commandLine(verb, name string, flags ...string) string {
	flags = append(flags, a.connectionFlags()...)
	if strings.HasPrefix(name, "-") {
		return strings.Join(slices.Concat([]string{"tutti", verb}, flags, []string{"--", shellWord(name)}), " ")
	}
	return strings.Join(append([]string{"tutti", verb, shellWord(name)}, flags...), " ")
}

func shellWord(word string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.:/@+"
	if word != "" && strings.Trim(word, safe) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
