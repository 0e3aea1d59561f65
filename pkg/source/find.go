package source

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Find returns what Open can be given under a folder: each folder that has a
// TOSCA.meta, and outside those each CSAR and each file that may be a template.
// It passes over what is hidden, and follows a link only to one of these.
func Find(folder string) ([]string, error) {
	var found []string
	files := os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		onDisk := filepath.Join(folder, filepath.FromSlash(name))
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		whole := !hidden && !entry.Type().IsRegular() && hasMeta(onDisk)
		if whole || !hidden && (mayBeTemplate(entry.Name()) || isArchiveName(name)) && isRegular(files, name) {
			found = append(found, onDisk)
		}
		if entry.IsDir() && (hidden || whole) {
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}

func hasMeta(folder string) bool {
	// What cannot be listed is no package, and the walk reports it if it is a folder.
	found, _ := (&Source{Files: os.DirFS(folder)}).metaFiles()
	return len(found) > 0
}
