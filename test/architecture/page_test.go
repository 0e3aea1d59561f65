package architecture_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tutti-tosca/tutti/test/harness"
)

func TestThePageHasEveryPackageAndNoOther(t *testing.T) {
	page := harness.Read(t, harness.Path(t, "docs/architecture.md"))
	_, table, _ := strings.Cut(page, "| Concern | Under `pkg/` |")
	table, _, _ = strings.Cut(table, "\n\n")

	folders, err := os.ReadDir(harness.Path(t, "pkg"))
	harness.Check(t, err)
	for _, folder := range folders {
		if !strings.Contains(table, "`"+folder.Name()+"`") {
			t.Errorf("the table of packages lacks %s", folder.Name())
		}
	}

	// What is in brackets lies within the package before it.
	outermost := regexp.MustCompile(`\([^)]*\)`).ReplaceAllString(table, "")
	named := regexp.MustCompile("`((?:pkg|services|test)/[a-z0-9/_.]+)`").FindAllStringSubmatch(page, -1)
	for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(outermost, -1) {
		named = append(named, []string{"", "pkg/" + name[1]})
	}
	for _, name := range named {
		if _, err := os.Stat(harness.Path(t, name[1])); err != nil {
			t.Errorf("the page names %s: %v", name[1], err)
		}
	}
}
