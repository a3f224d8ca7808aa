package terminal

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACmdCommandIsSplitOnlyBetweenStatements(t *testing.T) {
	for command, want := range map[string][]string{
		"npm ci\r\nnpm test":                        {"npm ci", "npm test"},
		"if exist a (\n b\n) else (\n c\n)\nd":      {"if exist a (\n b\n) else (\n c\n)", "d"},
		"echo a ^\r\nb\nc":                          {"echo a ^\nb", "c"},
		"echo \"(^\"\necho ^(\necho :)\necho \"\nd": {"echo \"(^\"", "echo ^(", "echo :)", "echo \"", "d"},
		"findstr goto a.c\nb":                       {"findstr goto a.c", "b"},
	} {
		assert.Equal(t, want, statementsOf(command))
	}
	for _, program := range []string{"a || exit /b 1\nb", "if errorlevel 1 EXIT /B\nb", "goto end\na\n:end", " setlocal\nset a=1", "(\n goto :eof\n)\na"} {
		assert.Equal(t, []string{program}, statementsOf(program))
	}
}
