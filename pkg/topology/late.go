package topology

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// LateTarget is what a value refers to while it reads through a late requirement
// that is still open. Nothing sets it: the model is completed again instead.
func LateTarget(requirement string) *modelv1.Reference {
	return &modelv1.Reference{Owner: requirement, Name: "target"}
}
