package digest

import (
	"slices"
	"testing"
)

func TestFinderHoweverTheTextIsCut(t *testing.T) {
	want := []string{Of([]byte("a")), Of([]byte("b")), Of([]byte("c"))}
	text := []byte(want[0] + want[1] + "0 sha256:nothing sha256:" + want[2])
	for size := 1; size <= len(text); size++ {
		var got []string
		finder := Finder{Found: func(digest string) { got = append(got, digest) }}
		for piece := range slices.Chunk(text, size) {
			_, _ = finder.Write(piece)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in pieces of %d bytes: found %q, want %q", size, got, want)
		}
	}
}
