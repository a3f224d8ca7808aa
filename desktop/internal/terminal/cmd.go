package terminal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/onceward/onceward/desktop/internal/process"
)

// cmdProgram completes a program for cmd.exe. Its /c runs only the first line of a command, and in
// a UNC folder it runs that in the Windows folder instead. Such commands go through batch files.
func cmdProgram(program process.Program, path, command string) (_ process.Program, cleanUp func(), err error) {
	command, cleanUp = strings.TrimSpace(command), func() {}
	if isUNC := strings.HasPrefix(program.Dir, `\\`); isUNC || strings.Contains(command, "\n") {
		dir, err := os.MkdirTemp("", "onceward-")
		if err != nil {
			return program, nil, err
		}
		cleanUp = func() { _ = os.RemoveAll(dir) } // at worst it stays among the temporary files
		if command, err = writeBatch(dir, command, isUNC); err != nil {
			cleanUp()
			return program, nil, err
		}
		if isUNC {
			program.Dir, program.Env = os.TempDir(), append(program.Env, "ONCEWARD_CWD="+program.Dir)
		}
	}
	program.Argv, program.CommandLine = []string{path}, `"`+path+`" /d /s /c "`+command+`"`
	return program, cleanUp, nil
}

// writeBatch writes the batch files for a command into dir, and returns the line that runs them.
//
// Each statement has a file of its own, because a batch file that runs another without `call`
// never goes on. npm is one, so in a single file "npm ci\nnpm test" would succeed with no test run.
func writeBatch(dir, command string, isUNC bool) (line string, err error) {
	write := func(name, text string) {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	var calls string
	for i, statement := range statementsOf(command) {
		write(fmt.Sprintf("part%d.cmd", i), statement+"\n")
		calls += fmt.Sprintf("call \"%%~dp0part%d.cmd\"\n", i)
	}
	if isUNC { // pushd lends the share a drive letter
		calls = "pushd \"%ONCEWARD_CWD%\"\nif errorlevel 1 exit 1\n" + calls + "popd & "
	}
	write("main.cmd", "@echo off\n"+calls+"exit %errorlevel%\n")
	return `"` + filepath.Join(dir, "main.cmd") + `"`, err
}

// batchOnly matches what has a meaning only within one batch file.
var batchOnly = regexp.MustCompile(`(?im)^\s*:\w|(^|[&|()@]|^\s*if\s.*\s|\s(do|else)\s)\s*(goto\b|setlocal\b|exit\s*/b)`)

// statementsOf splits a command at each line end that is neither escaped nor in
// parentheses. A command that is written as a batch program stays whole.
func statementsOf(command string) (statements []string) {
	if batchOnly.MatchString(command) {
		return []string{command}
	}
	command = strings.ReplaceAll(command, "\r\n", "\n")
	start, depth, quoted := 0, 0, false
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\n':
			if quoted = false; depth == 0 {
				statements, start = append(statements, command[start:i]), i+1
			}
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '^':
			i++
		case c == '(':
			depth++
		case c == ')':
			depth = max(0, depth-1)
		}
	}
	return append(statements, command[start:])
}
