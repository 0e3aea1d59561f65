package value

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/pattern"
)

// The YAML timestamp that TOSCA 1.x names. It takes in RFC 3339, which 2.0 names.
var timestampPattern = pattern.Lazy(`^(\d{4})-(\d\d?)-(\d\d?)` +
	`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(\.\d+)?(?:[ \t]*(?:[Zz]|([-+])(\d\d?)(?::(\d\d))?))?)?$`)

// ParseTimestamp reads a date with an optional time, which is in UTC unless it
// gives an offset. An error does not repeat the text.
func ParseTimestamp(text string) (*modelv1.Timestamp, error) {
	p := timestampPattern().FindStringSubmatch(text)
	if p == nil {
		return nil, errors.New("a timestamp is written like 2024-03-09 or 2024-03-09T14:30:00Z")
	}
	// RFC 3339 allows a leap second, and package time does not.
	second, leap := p[6], int64(0)
	if second == "60" {
		second, leap = "59", 1
	}
	t, err := time.Parse(time.RFC3339, fmt.Sprintf("%s-%02s-%02sT%02s:%02s:%02s%s%s%02s:%02s",
		p[1], p[2], p[3], p[4], p[5], second, p[7], cmp.Or(p[8], "+"), p[9], p[10]))
	if err != nil {
		return nil, errors.New("there is no such date or time")
	}
	return &modelv1.Timestamp{Text: text, UnixSeconds: t.Unix() + leap, Nanos: int32(t.Nanosecond())}, nil
}
