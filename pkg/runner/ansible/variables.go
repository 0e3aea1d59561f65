package ansible

import (
	"encoding/json"
	"fmt"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
	"github.com/tutti-tosca/tutti/pkg/runner"
	"github.com/tutti-tosca/tutti/pkg/value"
)

// In Ansible's JSON, a map with one of these keys stands for the key's value:
// as data that Jinja never reads, or as something to decrypt.
const (
	unsafeKey = "__ansible_unsafe"
	vaultKey  = "__ansible_vault"
)

type object = map[string]any

func extraVariables(job runner.Job) ([]byte, error) {
	variables, err := job.Variables()
	if err != nil {
		return nil, err
	}
	document := object{}
	for name, v := range variables {
		if value.Contains(v, hasReservedKey) {
			return nil, fmt.Errorf("the input %q has the key %s or %s, which Ansible keeps for itself", name, unsafeKey, vaultKey)
		}
		document[name] = object{unsafeKey: json.RawMessage(value.AppendJSON(nil, v))}
	}
	return json.Marshal(document)
}

func hasReservedKey(v *modelv1.Value) bool {
	return value.Lookup(v, unsafeKey) != nil || value.Lookup(v, vaultKey) != nil
}

// inventory has one host: the target, or else this one.
func inventory(target *modelv1.Target) ([]byte, error) {
	hosts := object{"localhost": object{"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}}
	if target != nil {
		if len(target.GetAddresses()) == 0 {
			return nil, fmt.Errorf("%s has no address at which Ansible could reach it", target.GetInstance())
		}
		address := target.GetAddresses()[0]
		if address == "" || strings.HasPrefix(address, "-") {
			return nil, fmt.Errorf("%q cannot be the address of %s", address, target.GetInstance())
		}
		hosts = object{target.GetInstance(): object{"ansible_host": object{unsafeKey: address}}}
	}
	return json.Marshal(object{"all": object{"hosts": hosts}})
}
