package mcp_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/test/servertest"
)

// fixtures are the tools that the conformance suite asks for. They answer as those of a local MCP server do.
func fixtures(t *testing.T, s *servertest.Server) (tools []tool.Tool) {
	const (
		text     = `{"type":"text","text":"Some text."}`
		image    = `{"type":"image","mimeType":"image/png","data":"iVBORw0KGgo="}`
		audio    = `{"type":"audio","mimeType":"audio/wav","data":"UklGRg=="}`
		resource = `{"type":"resource","resource":{"uri":"test://notes","mimeType":"text/plain","text":"Notes."}}`
		schema   = `{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object","additionalProperties":false,` +
			`"$defs":{"address":{"type":"object"}},"properties":{"address":{"$ref":"#/$defs/address"}}}`
	)
	for name, blocks := range map[string]string{
		"test_simple_text": text, "test_image_content": image, "test_audio_content": audio, "test_embedded_resource": resource,
		"test_multiple_content_types": text + "," + image + "," + resource,
		"test_error_handling":         text, "test_tool_with_progress": text, "json_schema_2020_12_tool": text,
	} {
		run := func(ctx context.Context, call tool.Call) tool.Result {
			result := tool.Result{Data: api.JSON(`{"content":[` + blocks + `]}`)}
			switch name {
			case "test_error_handling":
				result.Ending = tool.Failed
			case "test_tool_with_progress":
				for step := range int64(3) {
					must(fmt.Fprintln(call.Stdout, step))
					_, err := s.Admin.Output(ctx, call.ID, 2*step, time.Minute)
					assert.NoError(t, err)
				}
			}
			return result
		}
		tools = append(tools, tool.Tool{Name: name, Description: "A fixture.", InputSchema: api.JSON(schema), ReadOnly: true, Run: run})
	}
	return tools
}

func TestTheOfficialConformanceSuitePassesThroughADesktop(t *testing.T) {
	node, dir := installNodeModules(t)
	s := servertest.Start(t)
	runDesktop(t, s, desktop.Options{Roots: []string{t.TempDir()}, Tools: fixtures(t, s)})
	// The suite cannot send a key, so a proxy adds it.
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(s.URL)))
	proxy.Transport, proxy.ErrorLog = bearer(agentKey(t, s, "u")), log.New(io.Discard, "", 0)
	web := httptest.NewServer(proxy)
	defer web.Close()

	suite := exec.CommandContext(t.Context(), node, "--import", "./node20.js", "node_modules/@modelcontextprotocol/conformance/dist/index.js",
		"server", "--url", web.URL+"/mcp", "--suite", "all", "--expected-failures", "not-applicable.yml")
	suite.Dir = dir
	output, err := suite.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "✓ tools-call-mixed-content")
	t.Logf("%s", output[max(bytes.Index(output, []byte("SUMMARY")), 0):])
}
