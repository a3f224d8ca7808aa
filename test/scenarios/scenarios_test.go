// Package scenarios_test plays the stories in testdata against the broker, on a
// real store and a fake clock. In a story, a line that starts with "> " is a
// command, the indented lines under it are what it must print, and the rest is prose.
package scenarios_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, story := range strings.Split(string(text), "\n## ")[1:] {
			title, body, _ := strings.Cut(story, "\n")
			t.Run(strings.TrimSuffix(filepath.Base(file), ".md")+"/"+title, func(t *testing.T) {
				dir := t.TempDir()
				synctest.Test(t, func(t *testing.T) { play(t, dir, body) })
			})
		}
	}
}

func play(t *testing.T, dir, story string) {
	w := newWorld(t, dir)
	defer w.close()
	for _, step := range strings.Split("\n"+story, "\n> ")[1:] {
		lines := strings.Split(step, "\n")
		var want []string
		for _, line := range lines[1:] {
			if printed, isOutput := strings.CutPrefix(line, "    "); isOutput {
				want = append(want, printed)
			}
		}
		require.Equal(t, strings.Join(want, "\n"), w.run(lines[0]), "> %s", lines[0])
	}
	w.checkPromises()
}
