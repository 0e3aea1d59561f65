// Command manual writes tutti's man pages and shell completions, laid out as
// under a prefix's share/.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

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
	root.InitDefaultCompletionCmd()
	for name, generate := range map[string]func(string) error{
		"bash-completion/completions/tutti":    func(path string) error { return root.GenBashCompletionFileV2(path, true) },
		"fish/vendor_completions.d/tutti.fish": func(path string) error { return root.GenFishCompletionFile(path, true) },
		"zsh/site-functions/_tutti":            root.GenZshCompletionFile,
	} {
		path := filepath.Join(share, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), generate(path)); err != nil {
			return err
		}
	}
	pages := filepath.Join(share, "man", "man1")
	return errors.Join(os.MkdirAll(pages, 0o755), writePages(pages, root, version))
}

func writePages(folder string, command *cobra.Command, version string) error {
	var text bytes.Buffer
	page{&text}.write(command, version)
	err := os.WriteFile(filepath.Join(folder, pageName(command)+".1"), text.Bytes(), 0o644)
	for _, verb := range command.Commands() {
		if verb.IsAvailableCommand() {
			err = errors.Join(err, writePages(folder, verb, version))
		}
	}
	return err
}
