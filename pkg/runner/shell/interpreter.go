package shell

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/runner/program"
)

// interpreter is the program that reads a script.
type interpreter struct {
	// command goes before the script's path. It starts with an absolute path.
	command []string
	// name, such as "bash", and flags are those of the program behind any env.
	name  string
	flags []string
}

// findInterpreter reads a script's first line. Unlike the kernel it splits the
// flags at spaces, as whoever wrote `#!/bin/bash -e -u` meant.
func findInterpreter(firstLine, fallback, searchPath string) (interpreter, error) {
	shebang, ok := strings.CutPrefix(firstLine, "#!")
	words := strings.Fields(shebang)
	if !ok || len(words) == 0 {
		words = []string{fallback}
	}
	// A closing "-" or "--" only guards against a path that looks like a flag.
	if last := len(words) - 1; last > 0 && strings.Trim(words[last], "-") == "" {
		words = words[:last]
	}
	named := 0
	if filepath.Base(words[0]) == "env" {
		operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool { return word == "-S" })
		i := slices.IndexFunc(operands, func(word string) bool { return word[0] != '-' && !strings.Contains(word, "=") })
		if i == 0 {
			// Doing env's search here shows a missing interpreter before the start.
			words = words[slices.Index(words, operands[0]):]
		} else if i > 0 {
			words, named = append(words[:1], operands...), i+1
		}
	}
	path, err := program.Find(words[0], searchPath)
	if err != nil {
		return interpreter{}, fmt.Errorf("the script's interpreter %w", err)
	}
	return interpreter{
		command: append([]string{path}, words[1:]...),
		name:    filepath.Base(words[named]),
		flags:   words[named+1:],
	}, nil
}
