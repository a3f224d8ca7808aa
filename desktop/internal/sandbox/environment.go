package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// keptVariables are all that a confined command gets of the environment, with those of toolchainVariables and those that
// start with LC_. It is a list of what is known to be harmless, because no list of secrets is complete.
var keptVariables = strings.Fields(`PATH HOME USER LOGNAME SHELL LANG LANGUAGE TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CI TRACEPARENT
	EDITOR VISUAL PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_TERMINAL_PROMPT DEBIAN_FRONTEND
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL EMAIL
	GOFLAGS GOTOOLCHAIN GOEXPERIMENT GOOS GOARCH GOPRIVATE GONOSUMDB GOWORK CGO_ENABLED CGO_CFLAGS CGO_LDFLAGS
	CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH MAKEFLAGS SDKROOT DEVELOPER_DIR
	PYTHONPATH PYTHONUNBUFFERED PYTHONUTF8 PYTHONDONTWRITEBYTECODE PYENV_VERSION CONDA_DEFAULT_ENV NODE_ENV NODE_OPTIONS NODE_PATH
	RUSTUP_TOOLCHAIN RUSTFLAGS RUST_BACKTRACE RBENV_VERSION GEM_HOME GEM_PATH ASDF_DIR`)

// environment returns what a confined command keeps of env, and where its tools are to write.
func (w *workspace) environment(env []string, temp string) []string {
	s := w.sandbox
	env = slices.DeleteFunc(slices.Concat(w.goSettings, env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, isToolchain := toolchainVariables[name]
		return !isToolchain && !strings.HasPrefix(name, "LC_") && !slices.Contains(keptVariables, name) && !slices.Contains(s.config.Policy.Sandbox.Env, name)
	})
	cache := s.mechanism.place(w.cache)
	return append(env, "ONCEWARD_SANDBOX=1", "TMPDIR="+temp, "XDG_CACHE_HOME="+cache,
		"GOCACHE="+filepath.Join(cache, "go-build"), "npm_config_cache="+filepath.Join(cache, "npm"), "npm_config_update_notifier=false",
		"GIT_CONFIG_GLOBAL="+filepath.Join(s.mechanism.place(w.files), globalConfigName))
}

// goSettings returns what `go env -w` has stored, as variables. The file itself is not shown, since GOPROXY may hold a password.
func goSettings(env []string, home string) []string {
	dir := cmp.Or(variable(env, "XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	if runtime.GOOS == "darwin" {
		dir = filepath.Join(home, "Library", "Application Support")
	}
	text, _ := os.ReadFile(cmp.Or(variable(env, "GOENV"), filepath.Join(dir, "go", "env"))) // most people have none
	return strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
}

// variable returns the last value that env gives a name.
func variable(env []string, name string) (value string) {
	for _, entry := range env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}
