package policy

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/userpath"
)

const fileVersion = 1

// file is a policy as it is written.
type file struct {
	Version   int
	Approvals string
	Roots     []string
	Shell     string
	Tools     map[string]string
	Commands  ruleLists
	Read      ruleLists
	Write     ruleLists
	Sandbox   sandboxFile
	MCP       map[string]serverEntry
}

type ruleLists struct{ Allow, Ask, Deny []string }

// Load reads a policy file. Paths in it start at its own folder, or at ~.
func Load(path string) (Policy, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Policy{}, err
	}
	text, err := os.ReadFile(path)
	if leadsTo, notLink := os.Readlink(path); err != nil && notLink == nil {
		return Policy{}, fmt.Errorf("read the policy file, which is a link to %s: %w", leadsTo, err)
	} else if err != nil {
		return Policy{}, fmt.Errorf("read the policy file: %w", err)
	}
	policy, err := Parse(text, filepath.Dir(path))
	if err != nil {
		return Policy{}, fmt.Errorf("policy file %s: %w", path, err)
	}
	return policy, nil
}

// Parse reads a policy in TOML, whose relative paths start at dir.
func Parse(text []byte, dir string) (Policy, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return Policy{}, err
	}
	var written file
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&written)
	if written.Version > fileVersion {
		return Policy{}, fmt.Errorf("it has version %d and this release reads up to %d; upgrade Onceward", written.Version, fileVersion)
	}
	if err != nil {
		return Policy{}, located(err)
	}
	if err := checkSpellings(text); err != nil {
		return Policy{}, err
	}
	return written.policy(dir)
}

func located(err error) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var each []error
		for _, key := range unknown.Errors {
			line, _ := key.Position()
			each = append(each, fmt.Errorf("line %d: unknown key %q", line, strings.Join(key.Key(), ".")))
		}
		return errors.Join(each...)
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// checkSpellings refuses keys such as deny and Deny side by side, of which the
// decoder would keep only the last.
func checkSpellings(text []byte) error {
	var top map[string]any
	if err := toml.Unmarshal(text, &top); err != nil {
		return located(err)
	}
	tables := []map[string]any{top}
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if table, ok := top[key].(map[string]any); ok {
			tables = append(tables, table)
		}
	}
	for _, table := range tables {
		seen := map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if other, ok := seen[strings.ToLower(key)]; ok {
				return fmt.Errorf("%q and %q are the same key; keep one", other, key)
			}
			seen[strings.ToLower(key)] = key
		}
	}
	return nil
}

func (f file) policy(dir string) (Policy, error) {
	p := Policy{Approvals: onceward.Approvals(fold(f.Approvals)), Tools: map[string]Verdict{}, Servers: map[string]Server{}}
	var faults []error
	if p.Approvals != "" && p.Approvals != onceward.ApprovalsAny && p.Approvals != onceward.ApprovalsLocal {
		faults = append(faults, fmt.Errorf(`approvals is %q; write "any" or "local"`, f.Approvals))
	}
	verdicts, standing := map[string]Verdict{"allow": Allow, "ask": Ask, "deny": Deny}, false
	for _, name := range slices.Sorted(maps.Keys(f.Tools)) {
		switch p.Tools[name] = verdicts[fold(f.Tools[name])]; {
		case fold(name) == onceward.TerminalTool && fold(f.Tools[name]) == "sandbox":
			p.Tools[name], standing = Ask, true
		case p.Tools[name] == 0:
			faults = append(faults, fmt.Errorf(`tools.%s is %q; write "allow", "ask" or "deny", or for terminal "sandbox"`, name, f.Tools[name]))
		}
	}
	rules := func(texts []string) []Rule { return parseEach(texts, ParseRule, &faults) }
	p.Commands = Commands{Allow: rules(f.Commands.Allow), Ask: rules(f.Commands.Ask), Deny: rules(f.Commands.Deny)}
	patterns := func(texts []string) []Pattern { return parseEach(texts, ParsePattern, &faults) }
	p.Read = Paths{Allow: patterns(f.Read.Allow), Ask: patterns(f.Read.Ask), Deny: patterns(f.Read.Deny)}
	p.Write = Paths{Allow: patterns(f.Write.Allow), Ask: patterns(f.Write.Ask), Deny: patterns(f.Write.Deny)}
	locate := func(path string) string {
		path, err := userpath.ExpandHome(path)
		faults = append(faults, err)
		return Locate([]string{dir}, path)
	}
	p.Sandbox = f.Sandbox.sandbox(standing, locate, &faults)
	for _, root := range f.Roots {
		p.Roots = append(p.Roots, locate(root))
	}
	if program := f.Shell; program != "" {
		if strings.Contains(filepath.ToSlash(program), "/") {
			program = locate(program)
		}
		var err error
		if p.Shell, err = exec.LookPath(program); err != nil {
			faults = append(faults, fmt.Errorf("shell is %q, which is not a program on this computer; write its name or path alone", f.Shell))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.MCP)) {
		server, err := f.MCP[name].server(name, dir)
		p.Servers[name], faults = server, append(faults, err)
	}
	return p, errors.Join(faults...)
}

func parseEach[T any](texts []string, parse func(string) (T, error), faults *[]error) (parsed []T) {
	for _, text := range texts {
		one, err := parse(text)
		parsed, *faults = append(parsed, one), append(*faults, err)
	}
	return parsed
}

func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
