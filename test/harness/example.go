package harness

import (
	"os"
	"path/filepath"
)

// CopyExample copies a folder of examples/ to the sandbox, under the same name.
func (s *Sandbox) CopyExample(name string) {
	s.tb.Helper()
	Check(s.tb, os.CopyFS(filepath.Join(s.Dir, name), os.DirFS(Path(s.tb, "examples/"+name))))
}
