package textfile

import (
	"bytes"
	"path"
)

const (
	// HeadSize is how much of a script shows its first line and its line ends.
	HeadSize      = 4 << 10
	byteOrderMark = "\ufeff"
)

// IsScript reports whether a file is named like a shell script.
func IsScript(name string) bool {
	extension := path.Ext(name)
	return extension == ".sh" || extension == ".bash"
}

// NeedsCleaning reports whether a script that begins so was saved with CRLF or a byte-order mark.
func NeedsCleaning(head []byte) bool {
	return bytes.HasPrefix(head, []byte(byteOrderMark)) || hasCRLF(head)
}

// CleanScript returns a script as a shell can run it.
func CleanScript(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	// A NUL means an archive after the script, which must stay as it is.
	if hasCRLF(text[:min(len(text), HeadSize)]) && bytes.IndexByte(text, 0) < 0 {
		return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	return text
}

// hasCRLF tells a file's line ends from a few carriage returns that are data, as
// in a here-document.
func hasCRLF(text []byte) bool {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	return bytes.HasSuffix(line, []byte("\r")) || 2*bytes.Count(text, []byte("\r\n")) > bytes.Count(text, []byte("\n"))
}
