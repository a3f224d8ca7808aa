package typescript_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/need"
	"github.com/onceward/onceward/test/typescript"
)

func TestTheTypesAreThoseOfTheOpenAPIDocument(t *testing.T) {
	source, generated := typescript.Source(t), filepath.Join(t.TempDir(), "schema.ts")
	typescript.Run(t, source, need.Program(t, "npm"), "run", "types", "--", "--output", generated)
	want, err := os.ReadFile(generated)
	require.NoError(t, err)
	got, err := os.ReadFile(filepath.Join(source, "src", "schema.ts"))
	require.NoError(t, err)
	require.True(t, bytes.Equal(want, got), "sdk/typescript/src/schema.ts is out of date: run `make generate`")
}

func TestTheInstalledPackage(t *testing.T) {
	project := typescript.Install(t)
	for _, name := range []string{"client", "ai", "desktop"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := project.Command(t, "--test-reporter=tap", "dist/test/"+name+".test.js").Start(t)
			result := run.Wait()
			require.Zero(t, result.Code, result.Stdout)
			assert.Regexp(t, `(?m)^# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0$`, result.Stdout)
		})
	}
	t.Run("manual", func(t *testing.T) {
		t.Parallel()
		runTheManual(t, project)
	})
	t.Run("example", func(t *testing.T) {
		t.Parallel()
		useTheExample(t, project)
	})
}

func runTheManual(t *testing.T, project typescript.Project) {
	s := e2e.Up(t, "--allow", "terminal", "--allow", "import_local_files")
	key := strings.TrimSpace(s.Output("keys", "create", "--role", "backend"))
	require.GreaterOrEqual(t, len(project.Programs), 7)
	for _, program := range project.Programs {
		command := project.Command(t, "--import=./dist/test/provider.js", "dist/manual/"+program.Name+".js")
		command.Env = append(command.Env, "ONCEWARD_SERVER="+s.URL, "ONCEWARD_KEY="+key)
		result := command.Run(t)
		assert.Zero(t, result.Code, "%s: %s", program.Name, result.Stderr)
		assert.Contains(t, result.Stdout, program.Prints, program.Name)
	}
}
