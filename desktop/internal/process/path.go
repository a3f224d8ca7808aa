package process

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/riywo/loginshell"
)

const (
	// loginTimeout bounds a login shell whose start-up files hang.
	loginTimeout = 5 * time.Second
	// pathMark sets the answer apart from whatever the start-up files print.
	pathMark = "onceward-path="
	// barePath is what the login shell starts from, so that its answer is its own.
	barePath = "/usr/bin:/bin"
)

// WithLoginPath returns env with the folders of the person's login shell added to its PATH,
// which a desktop that runs as a service lacks. After an error it returns env as it was.
func WithLoginPath(ctx context.Context, env []string) ([]string, error) {
	if runtime.GOOS == "windows" { // every process of a user gets the same PATH
		return env, nil
	}
	login, err := loginPath(ctx, env)
	if err != nil {
		return env, err
	}
	merged := mergePaths(filepath.SplitList(lookup(env, "PATH")), filepath.SplitList(login))
	return withPath(env, strings.Join(merged, ":")), nil
}

func lookup(env []string, name string) (value string) {
	for _, variable := range env {
		if rest, ok := strings.CutPrefix(variable, name+"="); ok {
			value = rest
		}
	}
	return value
}

func withPath(env []string, path string) []string {
	others := slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return strings.HasPrefix(variable, "PATH=") })
	return append(others, "PATH="+path)
}

func loginPath(ctx context.Context, env []string) (path string, err error) {
	shell := lookup(env, "SHELL")
	if shell == "" && runtime.GOOS == "darwin" {
		shell = "/bin/zsh"
	} else if shell == "" {
		if shell, err = loginshell.NixShell(); err != nil {
			return "", fmt.Errorf("find the login shell: %w", err)
		}
	}
	output, stdout, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer output.Close()
	// It is interactive too, because version managers install themselves in .bashrc and .zshrc.
	argv := []string{shell, "-l", "-i", "-c", `echo; printf '%s\n' "` + pathMark + `$PATH"`}
	group, err := Start(Program{Argv: argv, Env: withPath(env, barePath), NoLeftovers: true}, Streams{Stdout: stdout})
	CloseAll(stdout)
	if err != nil {
		return "", err
	}
	defer group.StopWithin(time.Second)
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { CloseAll(output) })()
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		if path, ok := strings.CutPrefix(lines.Text(), pathMark); ok {
			return path, nil
		}
	}
	return "", errors.Join(fmt.Errorf("%s did not say its PATH", shell), ctx.Err())
}

// mergePaths keeps given, in its order, and puts each further folder of login before the next one
// that both have. So given [venv /usr/bin] and login [pyenv /usr/bin games] make
// [venv pyenv /usr/bin games]: pyenv hides the system's python as it does at a prompt, and not venv's.
func mergePaths(given, login []string) []string {
	merged := slices.Clone(given)
	var pending []string
	for _, dir := range login {
		if i := slices.Index(merged, dir); i >= 0 {
			merged, pending = slices.Insert(merged, i, pending...), nil
		} else if filepath.IsAbs(dir) && !slices.Contains(pending, dir) { // a relative one would let a command's folder choose its programs
			pending = append(pending, dir)
		}
	}
	return append(merged, pending...)
}
