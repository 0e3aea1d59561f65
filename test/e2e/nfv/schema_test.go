//go:build e2e

package nfv_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tutti-tosca/tutti/test/harness"
)

// ETSI's files, which are those of SOL003 3.3.1, by the API that each is used for.
var specifications = map[string]string{
	"vnflcm/v1": "lifecycle.json", "vnflcm/v2": "lifecycle.json", "vnfpkgm/v1": "packages.json", "grant/v1": "grants.json",
}

// Reading and compiling are slow, so the suite does each once.
var documents, schemas sync.Map

// relax mends, in one schema, the clauses of ETSI's files that reject ordinary bodies. name is its attribute's.
func relax(name string, schema object) {
	// VnfLcmOpOcc: the text allows at most one of changedInfo and modificationsTriggeredByVnfPkgChange, and the oneOf demands one.
	if strings.Contains(fmt.Sprint(schema["oneOf"]), "changedInfo") {
		delete(schema, "oneOf")
	}
	switch name {
	case "ipOverEthernet":
		// This oneOf is about an item of ipAddresses, and stands one level too high.
		if items, ok := dig(schema, "properties", "ipAddresses", "items"); ok && schema["oneOf"] != nil {
			items["oneOf"] = schema["oneOf"]
		}
		delete(schema, "oneOf")
	case "vnfInstanceSubscriptionFilter":
		// The text makes each attribute optional, and the anyOf demands one, with vnfdIds misspelt.
		delete(schema, "anyOf")
	}
}

// toVersion1 makes one schema that of /vnflcm/v1, for which ETSI's files here have none.
// The differences are those of ETSI's file for edition 2.4.1, which ONAP's adapter is generated from.
func toVersion1(name string, schema object) {
	if required, ok := schema["required"].([]any); ok {
		// These two attributes are new in v2.
		schema["required"] = slices.DeleteFunc(required, func(name any) bool { return name == "cpConfigId" || name == "currentVnfExtCpData" })
	}
	// This one has another name.
	if items, ok := dig(schema, "items"); ok && name == "affectedVirtualLinks" {
		required := items["required"].([]any)
		required[slices.Index(required, any("vnfVirtualLinkDescId"))] = "virtualLinkDescId"
	}
	// These two maps are arrays.
	if entry, ok := schema["additionalProperties"].(object); ok && (name == "vimConnectionInfo" || name == "cpConfig") {
		delete(schema, "additionalProperties")
		schema["type"], schema["items"] = "array", entry
	}
}

func dig(document object, names ...string) (found object, ok bool) {
	found = document
	for _, name := range names {
		if found, ok = found[name].(object); !ok {
			return nil, false
		}
	}
	return found, true
}

func visit(name string, node any, change func(string, object)) {
	if schema, ok := node.(object); ok {
		for name, child := range schema {
			visit(name, child, change)
		}
		change(name, schema)
	}
}

func specification(t *testing.T, api string) object {
	t.Helper()
	if document, ok := documents.Load(api); ok {
		return document.(object)
	}
	var document object
	harness.Check(t, json.Unmarshal([]byte(harness.Read(t, harness.Shared(t, "corpus/nfv/sol003-openapi/"+specifications[api]))), &document))
	visit("", document, relax)
	if api == "vnflcm/v1" {
		visit("", document, toVersion1)
	}
	documents.Store(api, document)
	return document
}

// conforms fails the test unless a JSON text fits the schema at a place in an API's file,
// such as "components", "requestBodies", "GrantRequest", "content", "application/json", "schema".
func conforms(t *testing.T, body []byte, api string, place ...string) {
	t.Helper()
	key := api + " " + strings.Join(place, " ")
	schema, ok := schemas.Load(key)
	if !ok {
		source, ok := dig(specification(t, api), place...)
		if !ok {
			t.Fatalf("ETSI's files have no schema at %s", key)
		}
		compiler := jsonschema.NewCompiler()
		compiler.DefaultDraft(jsonschema.Draft4)
		harness.Check(t, compiler.AddResource("urn:sol003", source))
		var err error
		schema, err = compiler.Compile("urn:sol003")
		harness.Check(t, err)
		schemas.Store(key, schema)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err == nil {
		err = schema.(*jsonschema.Schema).Validate(document)
	}
	if err != nil {
		t.Fatalf("this does not fit %s: %v\n%s", key, err, body)
	}
}

var apiPath = regexp.MustCompile(`^/(\w+/v\d)(/.*)$`)

// checkReply checks an error as ProblemDetails, and any other reply by its operation's schema.
func checkReply(t *testing.T, method, path string, r reply) {
	t.Helper()
	match := apiPath.FindStringSubmatch(path)
	if match == nil || specifications[match[1]] == "" {
		return
	}
	if r.status >= http.StatusBadRequest {
		conforms(t, r.body, "vnflcm/v2", "paths", "/vnf_instances", "get", "responses", "400", "content", "application/json", "schema")
		if kind := r.header.Get("Content-Type"); kind != "application/problem+json" || text(r.object(), "status") != strconv.Itoa(r.status) {
			t.Errorf("%s gave %d with this %s: %s", r.request, r.status, kind, r.body)
		}
		return
	}
	api, place := match[1], responsePlace(specification(t, match[1]), method, match[2], r.status)
	switch {
	case place == nil && api == "vnfpkgm/v1":
		// Creating, listing and uploading packages are SOL005's, which these files do not cover.
	case place == nil:
		t.Errorf("SOL003 has no %d for %s", r.status, r.request)
	case r.header.Get("Content-Type") == "application/json":
		checkBody(t, api, place, r)
	case api != "vnfpkgm/v1" && (len(r.body) > 0 || r.status == http.StatusOK || r.status == http.StatusCreated):
		t.Errorf("%s gave %d and no JSON: %q", r.request, r.status, r.body)
	}
}

func checkBody(t *testing.T, api string, place []string, r reply) {
	t.Helper()
	name := place[len(place)-1]
	place = slices.Concat(place, []string{"content", "application/json", "schema"})
	if name != "VnfLcmOpOccs.Get.200" && name != "Subscriptions.Get.200" {
		conforms(t, r.body, api, place...)
		return
	}
	// These two replies are arrays, and the files give the schema of an item.
	var items []json.RawMessage
	harness.Check(t, json.Unmarshal(r.body, &items))
	for _, item := range items {
		conforms(t, item, api, place...)
	}
}

// responsePlace says where a file describes a reply, or is nil if it does not.
func responsePlace(document object, method, path string, status int) []string {
	paths, _ := dig(document, "paths")
	for pattern := range paths {
		if !slices.EqualFunc(strings.Split(pattern, "/"), strings.Split(path, "/"), func(want, got string) bool {
			return want == got || strings.HasPrefix(want, "{")
		}) {
			continue
		}
		place := []string{"paths", pattern, strings.ToLower(method), "responses", strconv.Itoa(status)}
		response, ok := dig(document, place...)
		if !ok {
			return nil
		}
		if reference, ok := response["$ref"].(string); ok {
			return strings.Split(reference, "/")[1:]
		}
		return place
	}
	return nil
}
