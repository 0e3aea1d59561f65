package program

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Find returns the absolute path of a program. Its error starts with the program's name.
func Find(name, searchPath string) (string, error) {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = filepath.SplitList(searchPath)
		for i, directory := range candidates {
			candidates[i] = filepath.Join(directory, name)
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%q is not installed on this host", name)
}
