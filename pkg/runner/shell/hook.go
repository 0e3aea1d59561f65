package shell

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/runner"
)

// The variables that name the hook's memory files. The hook unsets them.
const (
	hookFile      = "__tutti_hook"
	variablesFile = "__tutti_variables"
)

//go:embed hook.sh
var hookText string

// hook arranges for a shell to save the named variables when it exits. It adds
// memory files to files, and returns arguments to put before the script's path.
// With nothing to save, or a program that is no shell, it does nothing.
func hook(shell interpreter, outputs []string, environment runner.Environment, files map[string][]byte) []string {
	var text []byte
	for _, name := range outputs {
		if isVariableName(name) {
			text = fmt.Appendf(text, `case ${%s+set} in set) command printf '%%s\0' %[1]s "$%[1]s" ;; esac;`, name)
		}
	}
	if text == nil || !slices.Contains([]string{"bash", "sh", "dash", "ash"}, shell.name) {
		return nil
	}
	text = fmt.Appendf(nil, "__tutti_print() { %s }\n%s", text, hookText)
	files[variablesFile] = nil
	if readsBashEnv(shell, environment) {
		// The script runs as it would by hand, and can tell that it is not sourced.
		files["BASH_ENV"] = append(text, "{ unset BASH_ENV; } 2>/dev/null\n"...)
		return nil
	}
	files[hookFile] = text
	return []string{"-c", `{ . "$` + hookFile + `"; } 2>/dev/null; . "$0"`}
}

// readsBashEnv reports whether $BASH_ENV is free, and will be read: bash ignores
// it in POSIX mode and in privileged mode.
func readsBashEnv(shell interpreter, environment runner.Environment) bool {
	_, taken := environment["BASH_ENV"]
	_, posix := environment["POSIXLY_CORRECT"]
	return shell.name == "bash" && !taken && !posix && !slices.ContainsFunc(shell.flags, func(flag string) bool {
		short := strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--")
		return short && strings.Contains(flag, "p") || strings.HasSuffix(flag, "posix") || flag == "privileged"
	})
}

// isVariableName is false for an output that only $TUTTI_OUTPUTS can give.
func isVariableName(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

// parseVariables reads names and values, each ended by a NUL.
func parseVariables(saved []byte) map[string][]byte {
	fields := bytes.Split(saved, []byte{0})
	variables := map[string][]byte{}
	for ; len(fields) > 2; fields = fields[2:] {
		if name := string(fields[0]); isVariableName(name) {
			variables[name] = fields[1]
		}
	}
	return variables
}
