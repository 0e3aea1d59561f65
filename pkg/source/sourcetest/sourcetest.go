// Package sourcetest makes archives for tests.
package sourcetest

import (
	"archive/zip"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
)

// Zip returns a zip archive of files, which are given by path. The same files give the same bytes.
func Zip(tb testing.TB, files map[string]string) string {
	tb.Helper()
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(member, files[name])
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return data.String()
}
