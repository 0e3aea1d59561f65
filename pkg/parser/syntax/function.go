package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Signature defines or refines one way to call a function.
type Signature struct {
	Range                        *modelv1.Range
	Arguments, OptionalArguments []*Schema
	Variadic                     *bool
	Result                       *Schema
	Implementation               *Implementation
}
