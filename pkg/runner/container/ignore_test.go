package container

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestWhatABuildIsSent(t *testing.T) {
	const all = "Dockerfile .dockerignore .env a.pem b.md README.md keys keys/a.pem keys/deep/b.pem keys/open keysmith [x] #x"
	for rules, leftOut := range map[string]string{
		"":                                "",
		"#x\n\n":                          "",
		" #x":                             "#x",
		"\ufeff.env\r\n b.md \r\n":        ".env b.md",
		"keys":                            "keys keys/a.pem keys/deep/b.pem keys/open",
		"/keys/":                          "keys keys/a.pem keys/deep/b.pem keys/open",
		"./keys/**":                       "keys/a.pem keys/deep/b.pem keys/open",
		"*.pem":                           "a.pem",
		"*/*.pem":                         "keys/a.pem",
		"**/*.pem":                        "a.pem keys/a.pem keys/deep/b.pem",
		"**.pem":                          "a.pem keys/a.pem keys/deep/b.pem",
		"keys/**/?.pem":                   "keys/a.pem keys/deep/b.pem",
		"[a-b].*":                         "a.pem b.md",
		`\[x\]`:                           "[x]",
		"keys\n! keys/open":               "keys keys/a.pem keys/deep/b.pem",
		"*.md\n!README*":                  "b.md",
		"!README*\n*.md":                  "b.md README.md",
		"*\n!keys*\n!*.*\n**/*.pem\n.env": ".env a.pem keys/a.pem keys/deep/b.pem [x] #x",
		"Dockerfile\n.dockerignore":       "",
	} {
		sent, err := buildFilter(fstest.MapFS{".dockerignore": {Data: []byte(rules)}}, "")
		if err != nil {
			t.Fatalf("%q: %v", rules, err)
		}
		if got := strings.Join(slices.DeleteFunc(strings.Fields(all), sent), " "); got != leftOut {
			t.Errorf("%q leaves out %q, want %q", rules, got, leftOut)
		}
	}
}

func TestADockerfilesOwnIgnoreFileComesFirst(t *testing.T) {
	sent, err := buildFilter(fstest.MapFS{
		".dockerignore": {Data: []byte("a")}, "build/web.dockerignore": {Data: []byte("b\nbuild")},
	}, "./build/web")
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.DeleteFunc([]string{"a", "b", "build/web", "build/other"}, sent); !slices.Equal(got, []string{"b", "build/other"}) {
		t.Errorf("left out %q", got)
	}
}

func TestAMalformedPatternStopsTheBuild(t *testing.T) {
	_, err := buildFilter(fstest.MapFS{".dockerignore": {Data: []byte("a\nsecret[")}}, "")
	if want := `line 2 of .dockerignore is not a pattern: "secret["`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
