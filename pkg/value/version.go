package value

import (
	"cmp"
	"errors"
	"strconv"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pattern"
)

var versionPattern = pattern.Lazy(`^(\d+)(?:\.(\d+)(?:\.(\d+)(?:\.(\w+)(?:-(\d+))?)?)?)?$`)

// ParseVersion reads major.minor[.fix[.qualifier[-build]]], and also a bare
// major number, which TOSCA does not allow but templates use. An error does not
// repeat the text.
func ParseVersion(text string) (*modelv1.Version, error) {
	parts := versionPattern().FindStringSubmatch(text)
	if parts == nil {
		return nil, errors.New("a version is written major.minor[.fix[.qualifier[-build]]], such as 2.1 or 2.1.0.beta-3")
	}
	var numbers [4]uint64
	for i, digits := range []string{parts[1], parts[2], parts[3], parts[5]} {
		var err error
		if numbers[i], err = strconv.ParseUint(cmp.Or(digits, "0"), 10, 64); err != nil {
			return nil, errors.New("each number of a version must fit in 64 bits")
		}
	}
	return &modelv1.Version{
		Text: text, Major: numbers[0], Minor: numbers[1], Fix: numbers[2], Qualifier: parts[4], Build: numbers[3],
	}, nil
}

// compareVersions follows TOSCA 2.0 section 9.1.2.3: a version with a qualifier
// is older than one without, and two qualifiers are branches with no order.
func compareVersions(a, b *modelv1.Version) (order int, ok bool) {
	order = cmp.Or(
		cmp.Compare(a.GetMajor(), b.GetMajor()),
		cmp.Compare(a.GetMinor(), b.GetMinor()),
		cmp.Compare(a.GetFix(), b.GetFix()),
	)
	switch {
	case order != 0:
		return order, true
	case a.GetQualifier() == b.GetQualifier():
		return cmp.Compare(a.GetBuild(), b.GetBuild()), true
	case a.GetQualifier() == "":
		return 1, true
	case b.GetQualifier() == "":
		return -1, true
	}
	return 0, false
}
