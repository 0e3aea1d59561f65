package runner

import (
	"fmt"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

const (
	// OutputsVariable names the file to which a script may write its outputs.
	OutputsVariable = "TUTTI_OUTPUTS"
	// maxVariableSize is Linux's MAX_ARG_STRLEN with pages of 4 KiB. It counts
	// the name, the equals sign and a final NUL.
	maxVariableSize = 128 << 10
)

// Environment maps the names of variables to their values.
type Environment map[string]string

// Inherited returns the only variables of this process that scripts see. A
// service manager may set none of them, so the essential ones have defaults.
func Inherited() Environment {
	inherited := Environment{"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/", "LANG": "C.UTF-8"}
	if os.Getenv("HOME") == "" {
		if account, err := user.Current(); err == nil {
			inherited["HOME"] = account.HomeDir
		}
	}
	for _, name := range []string{
		"PATH", "HOME", "LANG",
		"http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy",
		"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "ALL_PROXY", "NO_PROXY",
	} {
		if text := os.Getenv(name); text != "" {
			inherited[name] = text
		}
	}
	return inherited
}

// With adds a job's artifacts and inputs to a copy of the environment.
func (e Environment) With(job Job) (Environment, error) {
	result := maps.Clone(e)
	if target := job.Task.GetTarget(); target != nil {
		result["TUTTI_TARGET_INSTANCE"], result["TUTTI_TARGET_NAME"] = target.GetInstance(), target.GetName()
		if addresses := target.GetAddresses(); len(addresses) > 0 {
			result["TUTTI_TARGET_ADDRESS"], result["TUTTI_TARGET_ADDRESSES"] = addresses[0], strings.Join(addresses, ",")
		}
	}
	for name, path := range job.Task.GetArtifacts() {
		if filepath.IsAbs(path) {
			result[name] = path
			continue
		}
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("the artifact %q is outside the working directory", name)
		}
		result[name] = filepath.Join(job.Directory, path)
	}
	for name, input := range job.Task.GetInputs() {
		if !value.IsNull(input) {
			result[name] = value.String(input)
		}
	}
	return result, nil
}

// Variables returns what a script would find in its environment, for a tool
// that can take values with their types.
func (j Job) Variables() (map[string]*modelv1.Value, error) {
	texts, err := Environment{}.With(j)
	if err != nil {
		return nil, err
	}
	variables := make(map[string]*modelv1.Value, len(texts))
	for name, text := range texts {
		if variables[name] = j.Task.GetInputs()[name]; value.IsNull(variables[name]) {
			variables[name] = value.Text(text)
		}
	}
	return variables, nil
}

// Encode returns NAME=value pairs in order. An error never holds a value.
func (e Environment) Encode() ([][]byte, error) {
	pairs := make([][]byte, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		switch text := e[name]; {
		case name == "" || strings.ContainsAny(name, "=\x00"):
			return nil, fmt.Errorf("%q cannot be the name of an environment variable", name)
		case strings.Contains(text, "\x00"):
			return nil, fmt.Errorf("the input %q holds a NUL byte, which an environment variable cannot", name)
		case len(name)+len(text)+2 > maxVariableSize:
			return nil, fmt.Errorf("the input %q is too large: an environment variable holds less than %d KiB", name, maxVariableSize>>10)
		default:
			pairs = append(pairs, []byte(name+"="+text))
		}
	}
	return pairs, nil
}
