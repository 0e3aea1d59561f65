package fetch

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
)

// cache is a folder with a file for each URL. It only spares work, so whatever
// goes wrong with it counts as having no copy.
type cache string

// entry is a file, with what it takes to ask whether it has changed.
type entry struct {
	// URL is where the file was, after any redirects, with no user or password.
	URL      string `json:"url"`
	ETag     string `json:"etag,omitempty"`
	Modified string `json:"modified,omitempty"`
	Content  []byte `json:"content"`
}

// addCondition has the server send no body if it still has this copy, which may be nil.
func (e *entry) addCondition(request *http.Request) {
	switch {
	case e == nil || e.URL != request.URL.String():
	case e.ETag != "":
		request.Header.Set("If-None-Match", e.ETag)
	case e.Modified != "":
		request.Header.Set("If-Modified-Since", e.Modified)
	}
}

// file depends on the login too, so that one login never gets another's copy.
func (c cache) file(address *url.URL) string {
	hash := sha256.Sum256([]byte(address.String()))
	return filepath.Join(string(c), hex.EncodeToString(hash[:])+".json")
}

func (c cache) read(address *url.URL) *entry {
	if c == "" {
		return nil
	}
	var e entry
	if data, err := os.ReadFile(c.file(address)); err != nil || json.Unmarshal(data, &e) != nil || e.URL == "" {
		return nil
	}
	return &e
}

// write renames the copy into place, since another command may be reading it.
func (c cache) write(address *url.URL, e *entry) {
	if c == "" || os.MkdirAll(string(c), 0o700) != nil {
		return
	}
	temporary, err := os.CreateTemp(string(c), "partial-")
	if err != nil {
		return
	}
	if errors.Join(json.NewEncoder(temporary).Encode(e), temporary.Close()) != nil || os.Rename(temporary.Name(), c.file(address)) != nil {
		_ = os.Remove(temporary.Name())
	}
}
