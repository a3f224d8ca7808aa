package events_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
)

var update = flag.Bool("update", false, "write the golden files that are missing, and the catalogue in docs/events.md")

const howToUpdate = "run `go test ./events -update`"

func goldenFile(name string, version int) string {
	return filepath.Join("testdata", fmt.Sprintf("%s.v%d.json", name, version))
}

// fill gives every field a value that depends only on its name.
func fill(v reflect.Value, name string) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), name)
	case reflect.Struct:
		for field, value := range v.Fields() {
			fill(value, field.Name)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			fill(v.Index(i), name)
		}
	case reflect.String:
		v.SetString(strings.ToLower(name))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Uint8:
		v.SetUint(uint64(len(name)))
	default:
		v.SetInt(int64(len(name)))
	}
}

// Even -update overwrites no golden file, so that it cannot bless a change of format.
func TestEveryVersionOfEveryEventHasAGoldenFileThatStillReads(t *testing.T) {
	codec := events.NewCodec(events.Catalogue())
	var files []string
	for _, definition := range events.Catalogue() {
		sample := definition.New()
		fill(reflect.ValueOf(sample).Elem(), "")
		written, err := codec.Encode(events.Record{}, sample)
		require.NoError(t, err)

		newest := goldenFile(written.Type, written.Schema)
		if _, err := os.Stat(newest); *update && errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, os.WriteFile(newest, append(written.JSON, '\n'), 0o644))
		}
		for version := 1; version <= definition.Schema(); version++ {
			file := goldenFile(written.Type, version)
			files = append(files, file)
			stored, err := os.ReadFile(file)
			require.NoError(t, err, howToUpdate)
			read, err := codec.Decode(events.Record{Type: written.Type, Schema: version, JSON: stored})
			require.NoError(t, err)
			if file == newest {
				require.JSONEq(t, string(stored), string(written.JSON), "%s has changed: give it a new version, as docs/projections.md says", written.Type)
				require.Equal(t, sample, read.Data)
			}
			for _, upcast := range definition.Upcasters[version-1:] {
				stored, err = upcast(stored)
				require.NoError(t, err)
			}
			require.NoError(t, json.Unmarshal(stored, definition.New(), json.RejectUnknownMembers(true)), "the upcasters of %s lose a field", file)
		}
	}
	found, err := filepath.Glob(filepath.Join("testdata", "*.json"))
	require.NoError(t, err)
	require.ElementsMatch(t, found, files, "a type or version that was ever written must stay in the catalogue")
}
