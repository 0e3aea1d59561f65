package cloudstack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tutti-tosca/tutti/pkg/fault"
	"github.com/tutti-tosca/tutti/pkg/provider"
)

// template is CloudStack's word for an image.
type template struct {
	item
	OSTypeName, Arch, Created string
	Size                      uint64
	IsReady                   bool
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// image finds a machine's template. Any user can publish one under any name, so only
// an ID reaches beyond the account's own and those that the operator features.
func (a *account) image(ctx context.Context, zone string, spec provider.MachineSpec) (template, error) {
	filters := []string{"selfexecutable", "featured"}
	if uuid.MatchString(spec.Image) {
		filters = []string{"executable"}
	}
	var ready []template
	for _, filter := range filters {
		found, err := list[template](ctx, a.client, "listTemplates", "template", a.scoped(params{"zoneid": zone, "templatefilter": filter}))
		if err != nil {
			return template{}, err
		}
		for _, t := range found {
			if t.IsReady && !slices.ContainsFunc(ready, func(seen template) bool { return seen.ID == t.ID }) {
				ready = append(ready, t)
			}
		}
	}
	if spec.Image != "" {
		return named("template", spec.Image, ready)
	}
	return chooseImage(ready, spec)
}

// chooseImage returns the latest template of the distribution and version asked for.
func chooseImage(templates []template, spec provider.MachineSpec) (template, error) {
	distributions, architecture := []string{spec.Distribution}, cmp.Or(spec.Architecture, "amd64")
	if spec.Distribution == "" {
		distributions = []string{"debian", "ubuntu"}
	}
	want := numbers(spec.Version)
	for _, distribution := range distributions {
		matches := slices.DeleteFunc(slices.Clone(templates), func(t template) bool {
			version, is := t.version(distribution)
			return !is || t.architecture() != architecture || !ofVersion(version, want)
		})
		if len(matches) > 0 {
			return slices.MaxFunc(matches, func(a, b template) int {
				va, _ := a.version(distribution)
				vb, _ := b.version(distribution)
				return cmp.Or(slices.Compare(va, vb), cmp.Compare(a.Created, b.Created))
			}), nil
		}
	}
	return template{}, fault.Newf(fault.ErrInvalid, "no CloudStack template is %s for %s: name one as the node's image; it has: %s",
		strings.TrimSpace(strings.Join(distributions, " or ")+" "+spec.Version), architecture, names(templates))
}

// ofVersion lets "12" ask for 12.4, and "12.0" for 12.
func ofVersion(version, want []int) bool {
	for len(want) > len(version) && want[len(want)-1] == 0 {
		want = want[:len(want)-1]
	}
	return len(version) >= len(want) && slices.Equal(version[:len(want)], want)
}

// version reads the number after a distribution's name. The template's name comes
// first, as its OS type is often only the nearest that the hypervisor knows.
func (t template) version(distribution string) (version []int, is bool) {
	word := regexp.QuoteMeta(distribution)
	if distribution == "rhel" {
		word = "(?:rhel|red hat enterprise)"
	}
	pattern := regexp.MustCompile(`(?i)(?:^|[^a-z])` + word + `(?:[a-z/ _-]*?[ _-]|)(\d+(?:\.\d+)*)?(?:$|[^a-z0-9])`)
	pattern.Longest()
	for _, text := range []string{t.Name, t.OSTypeName} {
		if match := pattern.FindStringSubmatch(text); match != nil {
			if is = true; match[1] != "" {
				return numbers(match[1]), true
			}
		}
	}
	return nil, is
}

func numbers(version string) []int {
	var parts []int
	for part := range strings.FieldsFuncSeq(version, func(r rune) bool { return r == '.' }) {
		n, err := strconv.Atoi(part)
		if err != nil {
			n = -1 // No template has it.
		}
		parts = append(parts, n)
	}
	return parts
}

// architecture falls back on names, as templates have had the field only since 4.20.
func (t template) architecture() string {
	text := strings.ToLower(t.Arch + " " + t.Name + " " + t.OSTypeName)
	switch {
	case strings.Contains(text, "aarch64"), strings.Contains(text, "arm64"):
		return "arm64"
	case strings.Contains(text, "i686"), strings.Contains(text, "32-bit"):
		return "386"
	}
	return "amd64"
}
