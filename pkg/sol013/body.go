package sol013

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	// jsonType has no charset, as Tacker's client compares it exactly.
	jsonType = "application/json"
	// maxBody leaves room for a request in a row of the store.
	maxBody  = 256 << 10
	maxDepth = 100
)

// ReadJSON reads a body that is a JSON object. Its errors quote none of it.
func ReadJSON(r *http.Request) (*structpb.Struct, error) {
	kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	patch := r.Method == http.MethodPatch && kind == "application/merge-patch+json"
	if kind != jsonType && !patch && r.ContentLength != 0 {
		return nil, Problem(http.StatusUnsupportedMediaType, "the body must have the Content-Type %s", jsonType)
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	if err != nil {
		return nil, Problem(http.StatusBadRequest, "the body is cut short")
	}
	if len(data) > maxBody {
		return nil, Problem(http.StatusRequestEntityTooLarge, "the body is larger than %d KiB", maxBody>>10)
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, Problem(http.StatusBadRequest, "the body is not well-formed JSON, at byte %d", syntax.Offset)
	}
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return nil, Problem(http.StatusUnprocessableEntity, "the body must be a JSON object")
	}
	body := &structpb.Struct{}
	if (protojson.UnmarshalOptions{RecursionLimit: maxDepth}).Unmarshal(data, body) != nil {
		return nil, Problem(http.StatusBadRequest, "the body repeats a name, is not UTF-8, has a number out of range, or is nested too deeply")
	}
	return body, nil
}

// Link returns a member of _links.
func Link(href string) map[string]any { return map[string]any{"href": href} }

// WriteJSON answers with a body.
func WriteJSON(w http.ResponseWriter, status int, body any) error {
	return write(w, status, jsonType, body)
}

func write(w http.ResponseWriter, status int, kind string, body any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return err
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Length", strconv.Itoa(data.Len()))
	w.WriteHeader(status)
	_, err := data.WriteTo(w)
	return err
}

func acceptsJSON(r *http.Request) bool {
	accepted := strings.Join(r.Header.Values("Accept"), ",")
	for choice := range strings.SplitSeq(accepted, ",") {
		kind, parameters, _ := mime.ParseMediaType(choice)
		if weight, err := strconv.ParseFloat(parameters["q"], 64); err == nil && weight == 0 {
			continue
		}
		if kind == jsonType || kind == "application/*" || kind == "*/*" {
			return true
		}
	}
	return accepted == ""
}
