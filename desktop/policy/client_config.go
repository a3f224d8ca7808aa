package policy

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/onceward/onceward/api"
)

// clientEntry is a server's entry in another MCP client's configuration.
type clientEntry map[string]api.JSON

// readClientConfig reads JSON, with the comments and trailing commas that editors allow.
func readClientConfig(text []byte) (map[string]clientEntry, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		text, err = hujson.Standardize(append(text, '\n')) // the line end closes a last comment
	}
	if err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var config struct {
		MCPServers map[string]clientEntry `json:"mcpServers"`
		Servers    map[string]clientEntry `json:"servers"`
		MCP        struct {
			Servers map[string]clientEntry `json:"servers"`
		} `json:"mcp"`
	}
	if api.Unmarshal(text, &config) == nil {
		for _, entries := range []map[string]clientEntry{config.MCPServers, config.Servers, config.MCP.Servers} {
			if len(entries) > 0 {
				return entries, nil
			}
		}
	}
	return nil, errors.New(`it lists no servers as in {"mcpServers": {"NAME": {"command": "..."}}}`)
}

// projectOf returns the folder in which a client starts the servers of a configuration:
// the one that holds the file, or that holds a folder such as .vscode with the file in it.
func projectOf(configPath string) string {
	dir := filepath.Dir(configPath)
	if strings.HasPrefix(filepath.Base(dir), ".") {
		return filepath.Dir(dir)
	}
	return dir
}

var (
	errDisabled = errors.New("it is disabled")
	// onlyInEditors matches a variable that an editor fills in by asking, or from its own settings.
	onlyInEditors = regexp.MustCompile(`\$\{(input|config|command):[^}]*\}`)
)

// entry returns the same server in the policy's terms, and the keys that have none.
func (c clientEntry) entry(project string) (e serverEntry, ignored []string, err error) {
	home, _ := os.UserHomeDir() // without one, a path that needs it is not found
	editorVariables := strings.NewReplacer(
		"${workspaceFolder}", project, "${workspaceRoot}", project, "${workspaceFolderBasename}", filepath.Base(project),
		"${userHome}", home, "${pathSeparator}", string(filepath.Separator), "${/}", string(filepath.Separator),
	)
	// People write a port or a switch without quotes, and clients pass it on as text.
	text := func(key string, value api.JSON) (s string) {
		if first := value[0]; first == '{' || first == '[' {
			err = cmp.Or(err, fmt.Errorf("its %s has an object or a list where text belongs", key))
		} else if api.Unmarshal(value, &s) != nil {
			s = string(value)
		}
		if found := onlyInEditors.FindString(s); found != "" {
			err = cmp.Or(err, fmt.Errorf("only its editor can fill in %s; write the value or ${VARIABLE} there", found))
		}
		return editorVariables.Replace(s)
	}
	table := func(key string) (texts map[string]string) {
		var values map[string]api.JSON
		if api.Unmarshal(c[key], &values) != nil {
			err = cmp.Or(err, fmt.Errorf("its %s is not an object", key))
		}
		if maps.DeleteFunc(values, func(_ string, value api.JSON) bool { return string(value) == "null" }); len(values) > 0 {
			texts = map[string]string{}
		}
		for name, value := range values {
			texts[name] = text(key, value)
		}
		return texts
	}
	for _, key := range slices.Sorted(maps.Keys(c)) {
		switch value := c[key]; key {
		case "type", "transport", "transportType":
			e.Type = text(key, value)
		case "command":
			e.Command = text(key, value)
		case "cwd":
			e.Cwd = text(key, value)
		case "url", "serverUrl", "httpUrl":
			e.URL = text(key, value)
		case "env":
			e.Env = table(key)
		case "headers":
			e.Headers = table(key)
		case "args":
			var values []api.JSON
			if api.Unmarshal(value, &values) != nil {
				err = cmp.Or(err, errors.New("its args are not a list"))
			}
			for _, value := range values {
				e.Args = append(e.Args, text(key, value))
			}
		case "disabled", "enabled":
			if string(value) == strconv.FormatBool(key == "disabled") {
				return e, nil, errDisabled
			}
		case "envFile":
			err = cmp.Or(err, errors.New("envFile is not read here; put its variables under env"))
		default:
			ignored = append(ignored, key)
		}
	}
	if e.Command != "" && strings.IndexAny(e.Cwd, "~$") != 0 {
		e.Cwd = Locate([]string{project}, e.Cwd)
	}
	return e, ignored, err
}
