package runner

import (
	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// Variables returns what a script would find in its environment, for a tool
// that can take values with their types.
func (j Job) Variables() (map[string]*modelv1.Value, error) {
	texts, err := Environment{}.With(j)
	if err != nil {
		return nil, err
	}
	variables := make(map[string]*modelv1.Value, len(texts))
	for name, text := range texts {
		if variables[name] = j.Task.GetInputs()[name]; value.IsNull(variables[name]) {
			variables[name] = value.Text(text)
		}
	}
	return variables, nil
}
