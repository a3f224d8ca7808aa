package policy

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/onceward/onceward/internal/userpath"
)

// Server is a local MCP server: a Command that speaks over stdio, or a URL on loopback.
// Variables in Args, Env and Headers are expanded when it starts.
type Server struct {
	Command string
	Args    []string
	Env     map[string]string
	Dir     string

	URL     string
	Headers map[string]string
}

// serverEntry is a server as it is written. Its keys are those of other MCP clients, but for Dir.
type serverEntry struct {
	Type    string            `toml:"type,omitempty"`
	Command string            `toml:"command,omitempty"`
	Args    []string          `toml:"args,omitempty"`
	Env     map[string]string `toml:"env,omitempty,inline"`
	// Cwd and Dir both name the working directory. A relative Command starts at Cwd, and never at Dir.
	Cwd     string            `toml:"cwd,omitempty"`
	Dir     string            `toml:"dir,omitempty"`
	URL     string            `toml:"url,omitempty"`
	Headers map[string]string `toml:"headers,omitempty,inline"`
}

var (
	// With no double underscore in a server's name, SERVER__TOOL splits in only one way.
	serverName = regexp.MustCompile(`^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$`)
	httpType   = regexp.MustCompile(`(?i)^(http|sse|streamable[-_]?http)$`)
	variable   = regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}`)
)

// Expand replaces each ${NAME}, ${env:NAME} and ${NAME:-default} in text. It returns the names
// that have neither a value nor a default, and leaves those as they are written: a shell may be meant to expand them.
func Expand(text string, lookup func(name string) (string, bool)) (expanded string, unset []string) {
	return variable.ReplaceAllStringFunc(text, func(written string) string {
		parts := variable.FindStringSubmatch(written)
		fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
		switch value, isSet := lookup(parts[1]); {
		case hasFallback:
			return cmp.Or(value, fallback)
		case isSet:
			return value
		default:
			unset = append(unset, parts[1])
			return written
		}
	}), unset
}

// server checks an entry of a policy file in dir.
func (e serverEntry) server(name, dir string) (s Server, err error) {
	switch {
	case !serverName.MatchString(name):
		return s, fmt.Errorf("mcp.%q: name a server with letters, digits, dashes and single underscores", name)
	case e.Command == "" && e.URL == "":
		return s, fmt.Errorf("mcp.%s needs a command or a url", name)
	case e.URL != "":
		s, err = e.overHTTP()
	default:
		s, err = e.overStdio(dir)
	}
	if err != nil {
		return s, fmt.Errorf("mcp.%s: %w", name, err)
	}
	return s, nil
}

func (e serverEntry) overStdio(dir string) (s Server, err error) {
	switch {
	case e.Type != "" && fold(e.Type) != "stdio", len(e.Headers) > 0:
		return s, errors.New(`a command has the type "stdio", and no headers`)
	case e.Cwd != "" && e.Dir != "":
		return s, errors.New("give cwd or dir, not both")
	}
	locate := func(from, path string) string {
		path, failed := userpath.ExpandHome(path)
		err = cmp.Or(err, failed)
		return Locate([]string{from}, path)
	}
	s = Server{Command: fromEnvironment(e.Command), Args: e.Args, Env: e.Env, Dir: locate(dir, fromEnvironment(e.Cwd+e.Dir))}
	if e.Cwd != "" {
		dir = s.Dir
	}
	if strings.Contains(filepath.ToSlash(s.Command), "/") {
		s.Command = locate(dir, s.Command)
	}
	return s, err
}

func (e serverEntry) overHTTP() (Server, error) {
	s := Server{URL: fromEnvironment(e.URL), Headers: e.Headers}
	address, err := url.Parse(s.URL)
	switch {
	case e.Command+e.Cwd+e.Dir != "" || len(e.Args)+len(e.Env) > 0:
		return s, errors.New("a url goes with no command, args, env or folder")
	case e.Type != "" && !httpType.MatchString(e.Type):
		return s, errors.New(`a url has the type "http" or "sse"`)
	case err != nil || address.Scheme != "http" && address.Scheme != "https":
		return s, errors.New("url must be such as http://127.0.0.1:3000/mcp") // it may hold a key
	}
	host := strings.ToLower(address.Hostname())
	if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && !ip.IsUnspecified() && host != "localhost" {
		return s, fmt.Errorf("%s is not this computer; a url must be on localhost or a loopback address", host)
	}
	return s, nil
}

func fromEnvironment(text string) string {
	text, _ = Expand(text, os.LookupEnv) // one that is unset shows in the error that follows
	return text
}
