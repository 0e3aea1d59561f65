package cli

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

//go:embed starter
var starter embed.FS

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a small template that deploys",
		Long:  "Write a small template that deploys, in DIR or the current folder. If one of its files exists, nothing is written.",
		RunE: func(_ *cobra.Command, args []string) error {
			folder := cmp.Or(optional(args, 0), ".")
			if strings.HasPrefix(folder, "-") {
				folder = "./" + folder // so that the suggested command does not take it for a flag
			}
			files, err := writeStarter(folder)
			if err != nil {
				return err
			}
			a.document["files"] = files
			a.resultf("Wrote %s.", strings.Join(files, ", "))
			a.resultf("Deploy it with: tutti deploy %s --name first", shellWord(folder))
			return nil
		},
	}
}

// writeStarter returns the files that it has made. It makes none if any is in the way.
func writeStarter(folder string) (files []string, err error) {
	content, err := fs.Sub(starter, "starter")
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(content, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		if !entry.IsDir() {
			files = append(files, path)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil
		}
		if _, err := os.Lstat(path); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; name a new folder, as in `tutti init DIR`", path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return files, os.CopyFS(folder, content)
}
