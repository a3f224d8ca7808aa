// Package need skips a test that lacks what it needs: an outside program, or time.
package need

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Program returns the path of the program name, looking in dirs and then on
// PATH. A dir may be a pattern, whose last match is tried first. If the program
// is missing the test is skipped, or fails when CI=true. Under -short it is skipped too.
func Program(t testing.TB, name string, dirs ...string) string {
	t.Helper()
	Time(t, "it runs "+name)
	var candidates []string
	for _, dir := range dirs {
		matches, err := filepath.Glob(filepath.Join(dir, name))
		if err != nil {
			t.Fatalf("looking for %s in %s: %v", name, dir, err)
		}
		slices.Reverse(matches)
		candidates = append(candidates, matches...)
	}
	for _, candidate := range append(candidates, name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	missing(t, name)
	return ""
}

// File returns the first file that matches pattern, which is part of the package name.
// If there is none it does as Program does.
func File(t testing.TB, name, pattern string) string {
	t.Helper()
	matches, _ := filepath.Glob(pattern) // A bad pattern matches nothing.
	if len(matches) == 0 {
		missing(t, name)
	}
	return matches[0]
}

// Time skips a slow test under -short. why says what makes it slow.
func Time(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short, because " + why)
	}
}

func missing(t testing.TB, name string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed, and CI skips nothing: install it", name)
	}
	t.Skipf("skipped because %s is not installed", name)
}
