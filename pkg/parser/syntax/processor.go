package syntax

import modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"

// Processor is Tutti's extension that sends an artifact elsewhere than its host.
type Processor struct {
	Range                *modelv1.Range
	Pool, Node, Template Name
	Inputs               []Assignment
}
