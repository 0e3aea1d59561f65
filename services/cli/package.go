package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tutti-tosca/tutti/pkg/digest"
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/sol004"
)

func (a *app) packageCommand() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "package PATH",
		Short: "Make a CSAR of a template",
		Long:  "Make a CSAR of a template, with all that it imports. The same files always give the same bytes.",
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withTemplate(args[0], inputFlags{}, func(t *template) error {
				return a.writeCSAR(t, args[0], cmp.Or(output, csarName(args[0], t)))
			})
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "",
		"write `FILE`: a tarball if it ends in .tar.gz, .tgz or .tar, else a zip (default: PATH's name, with .csar)")
	return command
}

func csarName(path string, t *template) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Base(t.Root) + ".csar"
	}
	name := filepath.Base(path)
	return strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".tar") + ".csar"
}

func (a *app) writeCSAR(t *template, path, output string) error {
	if err := a.report(t, t.MissingArtifacts(t.Files)); err != nil {
		return err
	}
	if err := checkOutput(t, path, output); err != nil {
		return err
	}
	// As with an inputs file, the output stays behind if it lies in the folder.
	pkg, err := t.Pack(&a.findings, output)
	if err != nil {
		return err
	}
	if err := sol004.WriteDigests(t.Source, pkg, &a.findings); err != nil {
		return err
	}
	if err := a.settle(); err != nil {
		return err
	}
	sum, err := saveCSAR(t, pkg, output)
	if err != nil {
		return fmt.Errorf("write %s: %w", output, err)
	}
	a.document["file"], a.document["digest"] = output, sum
	a.resultf("Wrote %s, with digest %s.", output, sum)
	return nil
}

// checkOutput refuses to replace what the CSAR is made from, or anything but a file.
func checkOutput(t *template, path, output string) error {
	existing, err := os.Stat(output)
	if err != nil {
		return nil //nolint:nilerr // There is nothing to replace.
	}
	if !existing.Mode().IsRegular() {
		return usagef("%s is not a regular file; name the CSAR to write", output)
	}
	isOutput := func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && os.SameFile(info, existing)
	}
	inPackage := func(name string) bool { return isOutput(filepath.Join(t.Root, name)) }
	if isOutput(path) || slices.ContainsFunc(slices.Concat(t.Definitions, t.Artifacts, t.Others), inPackage) {
		return usagef("%s is part of the template; name another file with -o", output)
	}
	return nil
}

// saveCSAR replaces the output only once all of it is written, and returns its digest.
func saveCSAR(t *template, pkg *modelv1.Package, output string) (string, error) {
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.part", output, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	hasher := digest.NewHasher()
	buffered := bufio.NewWriter(io.MultiWriter(file, hasher))
	if err := cmp.Or(t.WriteCSAR(buffered, output, pkg), buffered.Flush(), file.Close()); err != nil {
		return "", err
	}
	return hasher.Digest(), os.Rename(file.Name(), output)
}
