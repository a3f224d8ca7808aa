package sandbox

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/desktop/policy"
)

// Whatever happens to a tree, a scan that reuses what it can finds what a first scan finds.
func TestAScanIsNeverStale(t *testing.T) {
	for seed := range uint64(10) {
		top, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
		rules := policy.Policy{Roots: []string{top}}.Prepared()
		newTree := func() *tree {
			return &tree{top: top, guards: func() func(string, fs.FileInfo) policy.Guard { return rules.Guards(top, false) }}
		}
		somePath := func() string {
			path, names := top, []string{"a", "b", ".kube", ".vscode", "config", ".env", ".git"}
			for range 1 + random.IntN(3) {
				path = filepath.Join(path, names[random.IntN(len(names))])
			}
			return path
		}
		kept := newTree()
		if seed%2 == 0 {
			kept.watcher.close()
		}
		for step := range 100 {
			switch path := somePath(); random.IntN(4) { // many of these fail, which is a case too
			case 0:
				_ = os.MkdirAll(path, 0o700)
			case 1:
				_ = os.WriteFile(path, nil, 0o600)
			case 2:
				_ = os.Rename(path, somePath())
			default:
				_ = os.RemoveAll(path)
			}
			fresh := newTree()
			fresh.watcher.close()
			require.Equal(t, fresh.scan(), kept.scan(), "seed %d, step %d", seed, step)
		}
		kept.watcher.close()
	}
}

func TestASeatbeltProfileHoldsNoPathAndPutsGuardsLast(t *testing.T) {
	const root = `/Users/ada/") (allow default) ("`
	var v view
	v.add(root, writable)
	v.guards = []guard{{Guard: policy.Guard{Hidden: true, ReadOnly: true}, path: root + "/a/.env"}}
	profile, parameters := seatbeltProfile(v.tidied())
	assert.NotContains(t, profile, "allow default")
	assert.NotContains(t, profile, "network")
	assert.Equal(t, []string{"P0=" + root, "P1=" + root, "P2=" + root + "/a/.env", "P3=" + root + "/a/.env", "P4=" + root + "/a"}, parameters)
	assert.Regexp(t, `(?s)allow [^\n]*file-write\*[^\n]*"P0".*deny file-read-data[^\n]*"P3".*deny file-write-unlink[^\n]*"P4"`, profile)
}
