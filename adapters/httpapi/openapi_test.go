package httpapi_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func (w world) schemas() (document string, schemas map[string]json.RawMessage) {
	var parsed struct {
		Components struct{ Schemas map[string]json.RawMessage }
	}
	document = w.send(w.key, "GET /openapi.json", "").body
	require.NoError(w, json.Unmarshal([]byte(document), &parsed))
	return document, parsed.Components.Schemas
}

func TestOpenAPISaysWhatIsRequiredAndWhatIsNull(t *testing.T) {
	document, schemas := startWorld(t).schemas()
	for _, ref := range regexp.MustCompile(`"#/components/schemas/([^"]*)"`).FindAllStringSubmatch(document, -1) {
		require.Contains(t, schemas, ref[1])
	}
	require.Contains(t, string(schemas["Submit"]), `"required":["key","tool","args"]`)
	require.Contains(t, string(schemas["Call"]), `"settlement":{"anyOf":[{"$ref":"#/components/schemas/Settlement"},{"type":"null"}]`)
	require.Contains(t, string(schemas["FailedSettlement"]), `"message":{"type":"string"}`)
	require.Contains(t, string(schemas["DeviceReport"]), `"status":{"$ref":"#/components/schemas/Status"}`)
	require.JSONEq(t, `{"type":"object","required":["items"],"properties":{"items":{"type":"array","items":{"$ref":"#/components/schemas/InboxItem"}}}}`, string(schemas["Inbox"]))
}

// A constant that is missing from its enum would make a generated client reject a true answer.
func TestOpenAPIEnumsHoldEveryConstant(t *testing.T) {
	_, schemas := startWorld(t).schemas()
	checked := 0
	for _, path := range append(must(filepath.Glob("../../*.go")), must(filepath.Glob("../../api/*.go"))...) {
		for node := range ast.Preorder(must(parser.ParseFile(token.NewFileSet(), path, nil, 0))) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || len(spec.Values) != 1 {
				continue
			}
			name, _ := spec.Type.(*ast.Ident)
			value, _ := spec.Values[0].(*ast.BasicLit)
			if name == nil || value == nil || schemas[name.Name] == nil {
				continue
			}
			var schema struct{ Enum []string }
			require.NoError(t, json.Unmarshal(schemas[name.Name], &schema))
			require.Contains(t, schema.Enum, must(strconv.Unquote(value.Value)), name.Name)
			checked++
		}
	}
	require.Greater(t, checked, 80)
}

var update = flag.Bool("update", false, "rewrite sdk/openapi.json")

// The SDKs' types are generated from the copy.
func TestTheCheckedInOpenAPIDocumentIsTheServers(t *testing.T) {
	const path = "../../sdk/openapi.json"
	document, _ := startWorld(t).schemas()
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(document+"\n"), "", " "))
	if *update {
		require.NoError(t, os.WriteFile(path, indented.Bytes(), 0o600))
	}
	require.True(t, bytes.Equal(must(os.ReadFile(path)), indented.Bytes()), "sdk/openapi.json is out of date: run `make generate`")
}
