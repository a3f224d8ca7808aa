package mcp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

func startTerminal(t *testing.T) (a agent, root string) {
	s, root := servertest.Start(t), t.TempDir()
	runDesktop(t, s, desktop.Options{Roots: []string{root}, Allow: []string{"terminal", api.WriteFileTool, api.EditFileTool, api.ImportFilesTool}})
	return connect(t, s.URL, agentKey(t, s, "u")), root
}

func TestProgressCarriesWhatACommandPrints(t *testing.T) {
	a, root := startTerminal(t)
	go func() {
		for message := range a.progress {
			if message == "code 1234\n" {
				assert.NoError(t, os.WriteFile(filepath.Join(root, "seen"), nil, 0o600))
				return
			}
		}
	}()
	r := a.call("terminal", run(`printf '\033[1mcode\033[0m 1234\n'; until [ -e seen ]; do sleep 0.02; done; echo in`))
	assert.True(t, strings.HasSuffix(r.text, "\ncode 1234\nin\n"), r.text)
}

func TestABackgroundCommandIsReadAndStoppedByItsID(t *testing.T) {
	a, _ := startTerminal(t)
	server := a.call("terminal", `{"idempotencyKey":"a","operation":"run","args":{"background":true,`+
		`"command":"echo listening; until [ -e hit ]; do sleep 0.02; done; echo served; sleep 600"}}`)
	require.Nil(t, server.Settlement, server.text)
	assert.Contains(t, server.structured, `"output":"listening\n"`)
	require.Contains(t, server.Guidance, "and from 10 ")

	a.call("terminal", run("touch hit"))
	log := a.call("wait_for_call", fmt.Sprintf(`{"call":%q,"from":10}`, server.Call))
	assert.Equal(t, log.words+"\nserved\n", log.text)
	assert.Contains(t, a.call("stop_call", server.handle()).text, "listening\nserved\n")
}

func TestAPromptIsAnsweredByTypingIntoIt(t *testing.T) {
	a, _ := startTerminal(t)
	prompt := a.call("terminal", `{"idempotencyKey":"a","operation":"run","args":{"tty":true,"command":"read -p 'Name? ' name; echo \"Hello, $name\""}}`)
	require.Nil(t, prompt.Settlement, prompt.text)
	require.True(t, strings.HasSuffix(prompt.text, "Name? "), prompt.text)
	typed := a.call("terminal", fmt.Sprintf(`{"idempotencyKey":"b","operation":"input","args":{"call":%q,"text":"Ada\n"}}`, prompt.Call))
	assert.False(t, typed.isError, typed.text)
	assert.Contains(t, a.call("wait_for_call", prompt.handle()).text, "Hello, Ada")
}

// strictly returns arguments as strict function calling sends them: with null for each property that is not given.
func strictly(t *testing.T, schema *jsonschema.Schema, given map[string]any) map[string]any {
	assert.Equal(t, &jsonschema.Schema{Not: &jsonschema.Schema{}}, schema.AdditionalProperties)
	for name, property := range schema.Properties {
		switch value := given[name].(type) {
		case nil:
			given[name] = nil
		case map[string]any:
			strictly(t, property, value)
		case []any:
			if item, isObject := value[0].(map[string]any); isObject {
				strictly(t, property.Items, item)
			}
		}
	}
	return given
}

func TestEveryBuiltInToolWorksUnderStrictFunctionCalling(t *testing.T) {
	a, root := startTerminal(t)
	require.NoError(t, os.WriteFile(filepath.Join(root, "a"), []byte("x"), 0o600))
	handle := a.call("terminal", run("true")).handle()
	examples := map[string]string{
		"wait_for_call": handle, "stop_call": handle, "terminal": run("pwd"),
		"read_local_file": `{"path":"a"}`, "list_local_files": `{}`, "search_local_files": `{"pattern":"x"}`,
		"import_local_files": `{"idempotencyKey":"k","path":"a"}`,
		"write_local_file":   `{"idempotencyKey":"k","path":"b","content":""}`,
		"edit_local_file":    `{"idempotencyKey":"k","path":"a","edits":[{"old":"x","new":"y"}]}`,
	}
	tools := must(a.ListTools(t.Context(), nil)).Tools
	for _, tool := range tools {
		var schema jsonschema.Schema
		var given map[string]any
		require.NoError(t, json.Unmarshal(must(json.Marshal(tool.InputSchema)), &schema))
		require.NoError(t, json.Unmarshal([]byte(examples[tool.Name]), &given), tool.Name)
		args := strictly(t, &schema, given)
		assert.NoError(t, must(schema.Resolve(nil)).Validate(args), tool.Name)
		r := a.call(tool.Name, string(must(json.Marshal(args))))
		assert.False(t, r.isError, r.text)
		isRead := regexp.MustCompile("^(read|list|search|wait)_").MatchString(tool.Name)
		assert.Equal(t, isRead, tool.Annotations != nil && tool.Annotations.ReadOnlyHint, tool.Name)
	}
	t.Logf("the tool list takes %d tokens", len(must(json.Marshal(tools)))/4)
}
