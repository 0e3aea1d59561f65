package function

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

var errUnsupportedPattern = errors.New("regular expressions use RE2 syntax, which has no lookaround or backreferences")

// matches is TOSCA 2.0's test, which any part of the string may pass.
func matches(c call) (*modelv1.Value, error) {
	return match(c, (*regexp.Regexp).MatchString)
}

// pattern is TOSCA 1.x's test, which the whole string must pass.
func pattern(c call) (*modelv1.Value, error) {
	return match(c, func(re *regexp.Regexp, text string) bool {
		found := re.FindStringIndex(text)
		return found != nil && found[0] == 0 && found[1] == len(text)
	})
}

func match(c call, test func(*regexp.Regexp, string) bool) (*modelv1.Value, error) {
	re, err := c.regexp(1)
	switch subject := c.arguments[0]; {
	case err != nil || value.IsNull(subject):
		return no, err
	case isCollection(subject):
		return nil, c.wrong(0, "a string")
	default:
		return truth(test(re, value.String(subject))), nil
	}
}

// regexp compiles argument i to prefer the longest match, which is the whole
// string whenever the whole string can match.
func (c call) regexp(i int) (*regexp.Regexp, error) {
	if !value.IsText(c.arguments[i]) {
		return nil, c.wrong(i, "a regular expression")
	}
	e, source := c.evaluator, c.arguments[i].GetText()
	if re, ok := e.patterns[source]; ok {
		return re, nil
	}
	re, err := regexp.Compile(source)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		// The error's own text quotes the expression, which may be sensitive.
		reason := errors.New(fault.Code.String())
		if fault.Code == syntax.ErrInvalidPerlOp || fault.Code == syntax.ErrInvalidEscape || fault.Code == syntax.ErrInvalidNamedCapture {
			reason = errUnsupportedPattern
		}
		return nil, fmt.Errorf("cannot read %s: %w", c.describe(c.arguments[i]), reason)
	}
	re.Longest()
	if e.patterns == nil {
		e.patterns = map[string]*regexp.Regexp{}
	}
	e.patterns[source] = re
	return re, nil
}
