package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/diag"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
	"github.com/tutti-tosca/tutti/pkg/yamlfile"
)

// inputFlags are the ways to give a template's inputs.
type inputFlags struct {
	assignments []string
	files       []string
}

func (f *inputFlags) register(command *cobra.Command) {
	command.Flags().StringArrayVarP(&f.assignments, "input", "i", nil, "set an input, as `KEY=VALUE`; may be repeated")
	command.Flags().StringArrayVar(&f.files, "inputs", nil, "read inputs from a YAML or JSON `FILE`; may be repeated")
}

func (f *inputFlags) given() bool { return len(f.assignments)+len(f.files) > 0 }

func (f *inputFlags) read(diagnostics *diag.List) (*modelv1.Inputs, error) {
	inputs := &modelv1.Inputs{Values: map[string]*modelv1.Value{}, Texts: map[string]string{}}
	for _, assignment := range f.assignments {
		key, text, ok := strings.Cut(assignment, "=")
		switch {
		case !ok || key == "":
			// The argument is not repeated, since it may be a secret.
			return nil, usagef("-i takes KEY=VALUE")
		case !utf8.ValidString(assignment):
			return nil, usagef("the input %q is not UTF-8 text", key)
		}
		inputs.Texts[key] = text
	}
	for _, file := range f.files {
		if err := readInputsFile(file, inputs.Values, diagnostics); err != nil {
			return nil, fmt.Errorf("read inputs: %w", err)
		}
	}
	return inputs, nil
}

// readInputs is for a command without a template, whose findings there is no reason to wait for.
func (a *app) readInputs(flags inputFlags) (*modelv1.Inputs, error) {
	inputs, err := flags.read(&a.findings)
	if err != nil {
		return nil, err
	}
	return inputs, a.stopOnErrors()
}

// readInputsFile gives ranges an absolute path. No package has such a file, so
// its lines, which may hold secrets, are never quoted.
func readInputsFile(file string, values map[string]*modelv1.Value, diagnostics *diag.List) error {
	opened, err := os.Open(file)
	if err != nil {
		return err
	}
	defer opened.Close()
	data, err := io.ReadAll(io.LimitReader(opened, yamlfile.MaxSize+1))
	if err != nil {
		return err
	}
	absolute, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	document := yamlfile.ReadValue(absolute, data, diagnostics)
	if !value.IsNull(document) && document.GetMap() == nil {
		diagnostics.Errorf(diag.InvalidInputsFile, document.GetRange(), "an inputs file must be a map of names to values").
			Hintf("write one line for each input, such as `port: 8080`")
	}
	for _, entry := range document.GetMap().GetEntries() {
		values[value.String(entry.GetKey())] = entry.GetValue()
	}
	return nil
}
