package puppet

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// A parcel is JSON that passes from one task's output to another's input. It is
// compressed, since a result must fit in one NATS message.
const (
	factsParcel   = "tutti_puppet_facts"
	catalogParcel = "tutti_puppet_catalog"

	maxParcelContent = 16 << 20
	maxParcelSize    = 640 << 10
)

// pack returns an outputs file that holds one parcel.
func pack(name string, content []byte) ([]byte, error) {
	if !json.Valid(content) {
		return nil, errors.New("what Puppet printed is not JSON")
	}
	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	_, err := w.Write(content)
	if err := errors.Join(err, w.Close()); err != nil {
		return nil, err
	}
	text := base64.StdEncoding.EncodeToString(compressed.Bytes())
	if len(text) > maxParcelSize {
		return nil, fmt.Errorf("its output %s is larger than the limit of %d KiB, once compressed and encoded", name, maxParcelSize>>10)
	}
	return json.Marshal(map[string]string{name: text})
}

func unpack(task *modelv1.Task, name string) ([]byte, error) {
	var content []byte
	r, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(task.GetInputs()[name].GetText())))
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(r, maxParcelContent))
	}
	if err != nil || !json.Valid(content) {
		return nil, fmt.Errorf("the input %s is missing or damaged", name)
	}
	return content, nil
}
