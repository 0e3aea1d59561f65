package container

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/pattern"
	"github.com/tutti-tosca/tutti/pkg/textfile"
)

// ignoreFile names what is kept out of a build. It is the client that applies it, and not the engine.
const ignoreFile = ".dockerignore"

// ignoreRule is one line of an ignore file.
type ignoreRule struct {
	// paths matches what the line names, and all that is in it.
	paths *regexp.Regexp
	// exception is set if the line starts with "!".
	exception bool
}

// buildFilter returns whether a path of a build's folder is to reach the engine.
func buildFilter(folder fs.FS, dockerfile string) (sent func(file string) bool, err error) {
	dockerfile = path.Join("/", cmp.Or(dockerfile, "Dockerfile"))[1:]
	rules, err := readIgnoreRules(folder, dockerfile+ignoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		rules, err = readIgnoreRules(folder, ignoreFile)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return func(file string) bool {
		// The engine needs these two, and itself drops them if they are ignored.
		if file == dockerfile || file == ignoreFile {
			return true
		}
		for _, rule := range slices.Backward(rules) {
			if rule.paths.MatchString(file) {
				return rule.exception
			}
		}
		return true
	}, nil
}

func readIgnoreRules(folder fs.FS, name string) (rules []ignoreRule, err error) {
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	for i, line := range textfile.Lines(content) {
		if strings.HasPrefix(line, "#") || strings.TrimSpace(line) == "" {
			continue
		}
		glob, exception := strings.CutPrefix(strings.TrimSpace(line), "!")
		paths, err := compileGlob(strings.TrimPrefix(path.Clean(strings.TrimSpace(glob)), "/"))
		if err != nil {
			return nil, fmt.Errorf("line %d of %s is not a pattern: %q", i+1, name, line)
		}
		rules = append(rules, ignoreRule{paths, exception})
	}
	return rules, nil
}

// globPart matches one wildcard, class, escape or character.
var globPart = pattern.Lazy(`\*\*/?|\[(?:\\.|[^]\\])+]|\\?.`)

// compileGlob reads a pattern of [path.Match] in which ** also stands for any number of folders.
func compileGlob(glob string) (*regexp.Regexp, error) {
	if _, err := path.Match(glob, ""); err != nil {
		return nil, err
	}
	var expression strings.Builder
	parts := globPart().FindAllString(glob, -1)
	for i, part := range parts {
		switch {
		// Docker takes **.pem for any path with that ending.
		case part == "**" && (i == len(parts)-1 || i == 0 && !strings.ContainsAny(glob[2:], `*?[]\`)):
			expression.WriteString(".*")
		case strings.HasPrefix(part, "**"):
			expression.WriteString("(.*/)?")
		case part == "*":
			expression.WriteString("[^/]*")
		case part == "?":
			expression.WriteString("[^/]")
		case part[0] == '[':
			expression.WriteString(part)
		default:
			expression.WriteString(regexp.QuoteMeta(strings.TrimPrefix(part, `\`)))
		}
	}
	return regexp.Compile("(?s)^" + expression.String() + "(/|$)")
}
