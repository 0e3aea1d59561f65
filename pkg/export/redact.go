package export

import (
	"google.golang.org/protobuf/proto"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/messages"
)

// Redacted returns a copy of a message that lacks what JSON and YAML withhold:
// of each sensitive value, only the mark is left.
func Redacted[M proto.Message](message M) M {
	return messages.Edited(message, func(part proto.Message) {
		switch typed := part.(type) {
		case *modelv1.Value:
			if typed.GetSensitive() {
				typed.Kind, typed.Literal = nil, ""
			}
		case *modelv1.Definition:
			for _, v := range []*modelv1.Value{typed.GetDefault(), typed.GetValue()} {
				if v != nil && typed.GetSensitive() {
					v.Sensitive = true
				}
			}
		}
	})
}
