package localmcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/internal/process"
	"github.com/onceward/onceward/desktop/policy"
)

// expanded returns spec with the variables in its args, env and headers filled in from env, and the names of those that are unset.
func expanded(spec policy.Server, env []string) (_ policy.Server, unset []string) {
	expand := func(text string) string {
		text, missing := policy.Expand(text, func(name string) (string, bool) { return lookup(env, name) })
		unset = append(unset, missing...)
		return text
	}
	spec.Args, spec.Env, spec.Headers = slices.Clone(spec.Args), maps.Clone(spec.Env), maps.Clone(spec.Headers)
	for i, arg := range spec.Args {
		spec.Args[i] = expand(arg)
	}
	for _, table := range []map[string]string{spec.Env, spec.Headers} {
		for name, value := range table {
			table[name] = expand(value)
		}
	}
	return spec, unset
}

// lookup returns the last value of a variable, which is the one that a program gets.
func lookup(env []string, name string) (string, bool) {
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// programOf returns what to run for a server that gets env, with its own variables added.
func programOf(spec policy.Server, env []string) (program process.Program, err error) {
	env = slices.Clone(env)
	for _, name := range slices.Sorted(maps.Keys(spec.Env)) {
		env = append(env, name+"="+spec.Env[name])
	}
	if info, err := os.Stat(cmp.Or(spec.Dir, ".")); err != nil || !info.IsDir() {
		return program, fmt.Errorf("its folder %s is missing", spec.Dir)
	}
	path, err := findProgram(spec, env)
	if err != nil {
		return program, err
	}
	program = process.Program{Argv: append([]string{path}, spec.Args...), Dir: spec.Dir, Env: env, NoLeftovers: true}
	if extension := strings.ToLower(filepath.Ext(path)); runtime.GOOS == "windows" && (extension == ".cmd" || extension == ".bat") {
		shell, _ := lookup(env, "ComSpec")
		shell = cmp.Or(shell, "cmd.exe")
		program.Argv = []string{shell}
		program.CommandLine, err = batchCommandLine(shell, path, spec.Args)
	}
	return program, err
}

// findProgram looks for a bare name on the server's own PATH, whose relative folders start at
// the server's folder. On Windows it adds an extension, so that npx is npx.cmd.
func findProgram(spec policy.Server, env []string) (string, error) {
	if strings.Contains(filepath.ToSlash(spec.Command), "/") {
		return exec.LookPath(spec.Command)
	}
	path, _ := lookup(env, "PATH")
	dirs := filepath.SplitList(path)
	if runtime.GOOS == "windows" {
		dirs = append(dirs, ".")
	}
	for _, dir := range dirs {
		if found, err := exec.LookPath(filepath.Join(policy.Locate([]string{spec.Dir}, dir), spec.Command)); err == nil && dir != "" {
			return found, nil
		}
	}
	return "", fmt.Errorf("there is no program %q on its PATH; give the full path, and any arguments under args", spec.Command)
}

var (
	// backslashesBeforeQuote are those that a Windows program reads in pairs.
	backslashesBeforeQuote = regexp.MustCompile(`(\\+)("|$)`)
	specialToCmd           = regexp.MustCompile(`[()%!^"<>&|]`)
)

// batchCommandLine returns the line on which cmd.exe runs a batch file with exactly these arguments.
//
// cmd.exe reads them twice: on this line, where carets protect them, and again where the batch
// file passes them on, where their quotes do. A quote inside one is doubled, and so never ends that protection.
func batchCommandLine(shell, batch string, args []string) (string, error) {
	line := `"` + batch + `"`
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line end")
		}
		quoted := `"` + strings.ReplaceAll(backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2"), `"`, `""`) + `"`
		line += " " + specialToCmd.ReplaceAllString(quoted, "^$0")
	}
	return `"` + shell + `" /d /v:off /s /c "` + line + `"`, nil
}
