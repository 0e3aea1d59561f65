// Command manual writes tutti's man pages and shell completions, laid out as
// under a prefix's share/. It is a program of its own so that tutti links no man-page library.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"github.com/tutti-tosca/tutti/services/cli"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: manual FOLDER VERSION")
	}
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(share, version string) error {
	// Some flags default to a variable, and the builder's must not be published.
	os.Clearenv()
	root := cli.Commands()
	root.DisableAutoGenTag = true
	root.InitDefaultCompletionCmd()
	for name, generate := range map[string]func(string) error{
		"bash-completion/completions/tutti":    func(path string) error { return root.GenBashCompletionFileV2(path, true) },
		"fish/vendor_completions.d/tutti.fish": func(path string) error { return root.GenFishCompletionFile(path, true) },
		"zsh/site-functions/_tutti":            root.GenZshCompletionFile,
		"man/man1/tutti.1": func(path string) error {
			return doc.GenManTree(root, &doc.GenManHeader{Source: "Tutti " + version, Manual: "Tutti manual"}, filepath.Dir(path))
		},
	} {
		path := filepath.Join(share, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), generate(path)); err != nil {
			return err
		}
	}
	return nil
}
