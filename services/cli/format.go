package cli

import (
	"fmt"
	"slices"
	"strings"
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
