package e2e_test

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
)

// tool runs a program with the developer's own settings and caches, and requires that it succeeds.
func tool(t *testing.T, dir string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%q: %s", command, output)
	return string(output)
}

func TestTheBinaryFromAnArchiveRunsTheMainJob(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	build := []string{need.Program(t, "make"), "dist", "DIST=" + dist, "VERSION=v1.2.3", "PLATFORMS=" + runtime.GOOS + "/" + runtime.GOARCH}
	if os.Getenv("CI") != "true" {
		build = append(build, "DIST_FLAGS=") // -trimpath would compile every dependency again
	}
	tool(t, e2e.Root(t), build...)
	name := "onceward_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	assert.Equal(t, name+".tar.gz: OK\n", tool(t, dist, need.Program(t, "shasum"), "-c", "SHA256SUMS"))
	tool(t, dist, need.Program(t, "tar"), "-xzf", name+".tar.gz")

	program := filepath.Join(dist, name, "onceward")
	if runtime.GOOS == "linux" {
		file, err := elf.Open(program)
		require.NoError(t, err)
		defer file.Close()
		assert.Nil(t, file.Section(".interp"), "the binary is static")
	}
	assert.Equal(t, "onceward v1.2.3\n", tool(t, dist, program, "--version"))
	mainJob(t, program)
}

func TestTheBinaryFromGoInstallInACloneRunsTheMainJob(t *testing.T) {
	t.Parallel()
	git, dir := need.Program(t, "git"), t.TempDir()
	// The origin is made from the files as they are, so that the test needs no checkout and sees uncommitted work.
	origin := filepath.Join(dir, "origin.git")
	tool(t, dir, git, "init", "--quiet", "--bare", origin)
	for _, step := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--no-verify", "--message", "Snapshot"}, {"tag", "v1.2.3"}} {
		tool(t, e2e.Root(t), append([]string{
			git, "--git-dir", origin, "--work-tree", ".",
			"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgSign=false", "-c", "tag.gpgSign=false",
		}, step...)...)
	}
	tool(t, dir, git, "clone", "--quiet", "file://"+origin, "clone")
	tool(t, filepath.Join(dir, "clone"), "env", "GOBIN="+dir, "go", "install", "-buildvcs=auto", "./cmd/onceward")

	program := filepath.Join(dir, "onceward")
	assert.Equal(t, "onceward v1.2.3\n", tool(t, dir, program, "--version"))
	mainJob(t, program)
}
