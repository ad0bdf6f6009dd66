//go:build openapi

package sandbox

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
)

// isWebForm marks the two routes that are pages, which the description does not cover.
func isWebForm(r *route) bool { return strings.HasSuffix(r.path, "/settings/apps/new") }

// description loads GitHub's description, cut down to our paths and what they refer to.
func description(t *testing.T) *openapi3.T {
	data, err := os.ReadFile(os.Getenv("WIGGUM_OPENAPI"))
	if err != nil {
		t.Fatalf("set WIGGUM_OPENAPI to generated/api.github.com.json of the npm package @octokit/openapi: %v", err)
	}
	type document struct {
		OpenAPI    string                                `json:"openapi"`
		Paths      map[string]json.RawMessage            `json:"paths"`
		Components map[string]map[string]json.RawMessage `json:"components"`
	}
	whole := decoded[document](t, data)
	trimmed := document{whole.OpenAPI, map[string]json.RawMessage{}, map[string]map[string]json.RawMessage{}}
	var queue []json.RawMessage
	for _, r := range routeTable() {
		if item := whole.Paths[r.path]; item != nil {
			trimmed.Paths[r.path], queue = item, append(queue, item)
		}
	}
	for kind := range whole.Components {
		trimmed.Components[kind] = map[string]json.RawMessage{}
	}
	reference := regexp.MustCompile(`"#/components/(\w+)/([^"/]+)`)
	for ; len(queue) > 0; queue = queue[1:] {
		for _, match := range reference.FindAllStringSubmatch(string(queue[0]), -1) {
			if kind, name := match[1], match[2]; trimmed.Components[kind][name] == nil {
				trimmed.Components[kind][name] = whole.Components[kind][name]
				queue = append(queue, whole.Components[kind][name])
			}
		}
	}
	spec, err := openapi3.NewLoader().LoadFromData(encode(trimmed))
	if err != nil {
		t.Fatal(err)
	}
	// The description asks that an installation's account be a user and an enterprise at once,
	// which its own example is not.
	account := spec.Components.Schemas["installation"].Value.Properties["account"].Value
	account.AnyOf, account.AllOf = append(account.AnyOf, account.AllOf...), nil
	return spec
}

func TestConformsToOpenAPI(t *testing.T) {
	spec := description(t)
	options := &openapi3filter.Options{IncludeResponseStatus: true, MultiError: true, SkipSettingDefaults: true}
	for _, v := range tour(t) {
		if isWebForm(v.route) {
			continue
		}
		item := spec.Paths.Value(v.route.path)
		if item == nil || item.GetOperation(v.route.method) == nil {
			t.Errorf("GitHub has no %s %s", v.route.method, v.route.path)
			continue
		}
		operation := item.GetOperation(v.route.method)
		for _, name := range slices.DeleteFunc(slices.Clone(v.route.query), func(name string) bool { return name == "" }) {
			if operation.Parameters.GetByInAndName("query", name) == nil {
				t.Errorf("GitHub's %s takes no %s", v.route.path, name)
			}
		}
		request := &openapi3filter.RequestValidationInput{
			Request: v.request(v.line), PathParams: v.params, Options: options,
			Route: &routers.Route{Spec: spec, Path: v.route.path, PathItem: item, Method: v.route.method, Operation: operation},
		}
		if err := openapi3filter.ValidateRequest(t.Context(), request); err != nil {
			t.Errorf("request %s: %v", v.line, err)
		}
		response := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: request, Status: v.status, Header: v.header, Options: options,
		}
		if err := openapi3filter.ValidateResponse(t.Context(), response.SetBodyBytes(v.body)); err != nil {
			t.Errorf("answer to %s: %v", v.line, err)
		}
	}
}
