package policy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Imported is what became of one server in another client's configuration.
type Imported struct {
	// Name is the server's name in the policy, and Original that in the configuration.
	Name     string `json:"name"`
	Original string `json:"original"`
	Added    bool   `json:"added"`
	// Why says why it was not added. Failed is set unless that is because there was nothing to do.
	Why    string `json:"why,omitzero"`
	Failed bool   `json:"failed,omitzero"`
	// Ignored are the keys of its entry that have no meaning here.
	Ignored []string `json:"ignored,omitzero"`
}

// ImportServers adds the servers of another MCP client's configuration to the text of a policy file
// in dir. configPath is absolute. It only appends, in the file's own encoding and line ends,
// so all that was there stays as it was. A server whose name is taken is not added.
func ImportServers(text []byte, dir string, config []byte, configPath string) (updated []byte, outcomes []Imported, err error) {
	entries, err := readClientConfig(config)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", configPath, err)
	}
	if _, err := Parse(text, dir); err != nil {
		return nil, nil, fmt.Errorf("mend the policy file first: %w", err)
	}
	for _, original := range slices.Sorted(maps.Keys(entries)) {
		outcome := Imported{Name: nameFor(original), Original: original}
		entry, ignored, err := entries[original].entry(projectOf(configPath))
		if outcome.Ignored = ignored; err == nil {
			text, err = appendServer(text, dir, outcome.Name, entry)
		}
		if outcome.Added = err == nil; err != nil {
			outcome.Why, outcome.Failed = err.Error(), !errors.Is(err, errPresent) && !errors.Is(err, errDisabled)
		}
		outcomes = append(outcomes, outcome)
	}
	return text, outcomes, nil
}

var (
	errPresent = errors.New("it is there already")
	notInName  = regexp.MustCompile(`[^A-Za-z0-9-]+`)
)

func nameFor(original string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(original, "_"), "_"), "server")
}

// appendServer returns text with one more server, or unchanged with the reason.
func appendServer(text []byte, dir, name string, entry serverEntry) ([]byte, error) {
	server, err := entry.server(name, dir)
	if err != nil {
		return text, err
	}
	before, _ := Parse(text, dir) // the caller has checked it, and so has each earlier append
	for taken, other := range before.Servers {
		if strings.EqualFold(taken, name) && reflect.DeepEqual(other, server) {
			return text, errPresent
		} else if strings.EqualFold(taken, name) {
			return text, fmt.Errorf("the policy has another server named %s; remove or rename that one first", taken)
		}
	}
	table, err := toml.Marshal(entry)
	if err != nil {
		return text, err
	}
	codec := encodingOf(text)
	plain, _ := codec.NewDecoder().Bytes(text) // it has just been parsed
	addition := fmt.Sprintf("[%s.%s]\n%s", serversKey(plain), name, table)
	if len(plain) > 0 {
		addition = "\n" + addition
	}
	if len(plain) > 0 && !bytes.HasSuffix(plain, []byte("\n")) {
		addition = "\n" + addition
	}
	if bytes.Contains(plain, []byte("\r\n")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	encoded, err := codec.NewEncoder().Bytes([]byte(addition))
	if err != nil {
		return text, err
	}
	updated := slices.Concat(text, encoded)
	if _, err := Parse(updated, dir); err != nil {
		return text, fmt.Errorf("the policy file cannot take a table [mcp.%s] at its end: %w", name, err)
	}
	return updated, nil
}

// encodingOf returns the encoding of text, which leaves a byte order mark alone and adds none.
func encodingOf(text []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(text, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(text, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	default:
		return encoding.Nop
	}
}

// serversKey returns "mcp" in the letter case that a policy has it in.
func serversKey(plain []byte) string {
	var top map[string]any
	_ = toml.Unmarshal(bytes.TrimPrefix(plain, []byte("\ufeff")), &top) // it has just been parsed
	for key := range top {
		if fold(key) == "mcp" {
			return key
		}
	}
	return "mcp"
}
