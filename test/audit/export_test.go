package audit_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/projections/merkle"
	"github.com/onceward/onceward/test/servertest"
)

// scopes fills the log past several tiles, and returns one scope of each kind.
func (w world) scopes() []api.ExportScope {
	w.Device(w, "ann")
	w.fill("before", "ann", 90)
	w.story()
	w.fill("after", "cy", 90)
	midway := must(w.Admin.CallHistory(w.Context(), "t.b", api.Moment{})).Phases[2].From
	return []api.ExportScope{{}, {Call: "t.b", Content: true}, {User: "ann"}, {Since: midway}, {Until: midway}}
}

func TestExportsVerifyAndExtendAnEarlierCheckpoint(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w := start(t, on)
		w.fill("first", "cy", 3)
		key := w.key()
		saved := "\ufeff" + strings.ReplaceAll(must(w.Admin.Checkpoint(t.Context())).Note, "\n", "\r\n\r\n")
		earlier := must(export.OpenCheckpoint(saved, key))
		for _, scope := range w.scopes() {
			scope.Extends = earlier.N
			file := w.export(scope)
			verified, err := export.Verify(bytes.NewReader(file), key, &earlier)
			require.NoError(t, err, "%+v", scope)
			assert.Equal(t, scope.IsWhole(), verified.Events == verified.LogSize)
			assert.Greater(t, verified.Events, int64(10))
			assert.Equal(t, scope.Content, bytes.Contains(file, []byte("title of ann")))

			edited := "\ufeff" + strings.ReplaceAll(string(file), "\n", "\r\n \r\n")
			assert.Equal(t, verified, must(export.Verify(strings.NewReader(edited), key, &earlier)))
			_, err = export.Verify(bytes.NewReader(file), key, &tlog.Tree{N: earlier.N})
			assert.ErrorContains(t, err, "does not extend")
		}
		assert.NotContains(t, string(w.export(api.ExportScope{User: "ann"})), "u.a")
		_, err := export.Verify(bytes.NewReader(w.export(api.ExportScope{})), start(t).key(), nil)
		assert.ErrorContains(t, err, "not signed by this public key")
	})
}

func TestTheRootIsThatOfRFC6962(t *testing.T) {
	w := start(t)
	w.scopes()
	var stored []tlog.Hash
	reader := tlog.HashReaderFunc(func(indexes []int64) (hashes []tlog.Hash, _ error) {
		for _, index := range indexes {
			hashes = append(hashes, stored[index])
		}
		return hashes, nil
	})
	records := must(w.Store.Log.ReadAll(t.Context(), 0, 10_000))
	for n, record := range records {
		stored = append(stored, must(tlog.StoredHashesForRecordHash(int64(n), merkle.LeafHash(record), reader))...)
	}
	size := int64(len(records))
	assert.Equal(t, tlog.Tree{N: size, Hash: must(tlog.TreeHash(size, reader))}, must(export.OpenCheckpoint(must(w.Admin.Checkpoint(t.Context())).Note, w.key())))
}

func TestAnyTamperingFailsAndIsNamed(t *testing.T) {
	w := start(t)
	var files [][]string
	for _, scope := range w.scopes() {
		files = append(files, linesOf(w.export(scope)))
	}
	key, position := w.key(), regexp.MustCompile(`^\{"position":(\d+)`)
	rapid.Check(t, func(t *rapid.T) {
		lines := slices.Clone(files[rapid.IntRange(0, len(files)-1).Draw(t, "file")])
		i := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		j := rapid.IntRange(0, len(lines)-1).Filter(func(j int) bool { return j != i }).Draw(t, "other")
		named := position.FindStringSubmatch(lines[i])
		moved := position.FindStringSubmatch(lines[j])
		switch rapid.SampledFrom([]string{"change", "drop", "add", "swap", "cut"}).Draw(t, "how") {
		case "change":
			digit := rapid.SampledFrom(regexp.MustCompile(`[1-8]`).FindAllStringIndex(lines[i], -1)).Draw(t, "digit")[0]
			if strings.HasPrefix(lines[i][digit+1:], "=") {
				t.Skip("the last digit of base64 has spare bits")
			}
			lines[i] = lines[i][:digit] + string(lines[i][digit]+1) + lines[i][digit+1:]
		case "drop":
			lines = slices.Delete(lines, i, i+1)
		case "add":
			lines = slices.Insert(lines, j, lines[i])
		case "swap":
			lines[i], lines[j] = lines[j], lines[i]
			if named != nil && moved != nil {
				named[1] = "(" + named[1] + "|" + moved[1] + ")"
			}
		case "cut":
			lines = lines[:i]
		}
		_, err := export.Verify(strings.NewReader(strings.Join(lines, "\n")), key, nil)
		require.Error(t, err)
		// The first fault is the one named, and a line that cannot be read has no position.
		if named != nil && j > i && !strings.Contains(err.Error(), "what follows") {
			require.Regexp(t, `position `+named[1]+`\b`, err.Error())
		}
	})
}

func TestContentCannotBeChangedOrPassedOffAsErased(t *testing.T) {
	w := start(t)
	w.story()
	file := string(w.export(api.ExportScope{Call: "t.b", Content: true}))
	for want, tampered := range map[string]string{
		"content that was changed": strings.Replace(file, "secret", "public", 1),
		"signature":                regexp.MustCompile(`"salt":"[^"]*","text":"title of ann"`).ReplaceAllString(file, `"erased":true`),
		"upgrade onceward":         strings.Replace(file, `"version":1,`, `"version":2,"more":1,`, 1),
	} {
		_, err := export.Verify(strings.NewReader(tampered), w.key(), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnEventThatWasChangedInTheStoreIsNamed(t *testing.T) {
	w := start(t)
	w.story()
	key := w.key()
	db := must(sql.Open("sqlite", filepath.Join(w.Config.Data, "onceward.db")+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	must(db.Exec(`UPDATE events SET record = CAST(replace(record, '"bob"', '"eve"') AS BLOB) WHERE position = 2`))
	_, err := export.Verify(bytes.NewReader(w.export(api.ExportScope{})), key, nil)
	assert.ErrorContains(t, err, "position 2 was changed")
}

func BenchmarkVerify(b *testing.B) {
	w := start(b)
	for i := range 30 {
		w.fill(fmt.Sprint("t", i), "ann", 1000)
	}
	file, key := w.export(api.ExportScope{}), w.key()
	var count int64
	for b.Loop() {
		count += must(export.Verify(bytes.NewReader(file), key, nil)).Events
	}
	b.ReportMetric(float64(count)/b.Elapsed().Seconds(), "events/s")
}

// FuzzVerify checks that an export with any text spliced into it either fails, or proves what it did before.
func FuzzVerify(f *testing.F) {
	w := start(f)
	w.story()
	file, key := w.export(api.ExportScope{Call: "t.b", Content: true}), w.key()
	w.Stop()
	sound := must(export.Verify(bytes.NewReader(file), key, nil))
	f.Add(uint16(0), uint8(0), []byte("\ufeff\r\n"))
	f.Add(uint16(600), uint8(1), []byte("9"))
	f.Add(uint16(0), uint8(0), []byte(`{"batch":{"indexes":[-1],"last":true}}`+"\n"))
	f.Fuzz(func(t *testing.T, at uint16, dropped uint8, added []byte) {
		from := int(at) % len(file)
		spliced := slices.Concat(file[:from], added, file[min(from+int(dropped), len(file)):])
		if verified, err := export.Verify(bytes.NewReader(spliced), key, nil); err == nil {
			require.Equal(t, sound, verified)
		}
	})
}
