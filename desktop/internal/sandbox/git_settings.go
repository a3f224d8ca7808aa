package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onceward/onceward/desktop/policy"
)

const (
	globalConfigName = "gitconfig"
	gitTimeout       = 5 * time.Second
)

var (
	// harmlessKeys matches the settings that a confined git is shown: who commits, and how files are stored and compared.
	// Signing is left out, since its keys are out of reach.
	harmlessKeys = regexp.MustCompile(`^((core|extensions|init|author|committer|branch|filter|diff|merge|pull|rebase|status|log|index|feature|safe|i18n)\..+|` +
		`user\.(name|email|useconfigonly)|commit\.cleanup|remote\..+\.(url|fetch|promisor|partialclonefilter)|submodule\.(.+\.)?(url|active))$`)
	// unreachableKeys are among those, but name programs or files that are not in the sandbox.
	unreachableKeys = regexp.MustCompile(`^(core\.(sshcommand|askpass|gitproxy|fsmonitor|editor|pager|attributesfile)|init\.templatedir|diff\.external|log\.showsignature)$`)
	credentialKeys  = regexp.MustCompile(`(?i)extraheader|token|pass|secret|cookie|^credential\..*helper$`)
	// urlCredential matches the user and password of a URL, or a token in place of both.
	urlCredential = regexp.MustCompile(`(?i)\b(https?://)[^/\s]*@`)
)

// setting is one line of git's configuration. Its key's section and name are in lower case.
type setting struct{ key, value string }

func (s setting) isCredential() bool {
	return credentialKeys.MatchString(s.key) || urlCredential.MatchString(s.key+" "+s.value)
}

func (s setting) isInclude() bool {
	return s.key == "include.path" || strings.HasPrefix(s.key, "includeif.") && strings.HasSuffix(s.key, ".path")
}

func harmless(settings []setting) (shown []setting) {
	for _, s := range settings {
		if harmlessKeys.MatchString(s.key) && !unreachableKeys.MatchString(s.key) {
			shown = append(shown, setting{s.key, urlCredential.ReplaceAllString(s.value, "$1")})
		}
	}
	return shown
}

func formatSettings(settings []setting) (text []byte) {
	for _, s := range settings {
		last := strings.LastIndexByte(s.key, '.')
		section, subsection, hasSubsection := strings.Cut(s.key[:last], ".")
		if hasSubsection {
			section += " " + quote(subsection)
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = %s\n", section, s.key[last+1:], quote(s.value))
	}
	return text
}

var gitEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(text string) string { return `"` + gitEscaper.Replace(text) + `"` }

// readSettings returns the settings in a file and in those that it includes for a repository. It returns none if git cannot read them.
func (w *workspace) readSettings(ctx context.Context, file, repository string) []setting {
	settings, _ := w.git.settings.get(file, []string{file}, func() (settings []setting, err error) {
		if !exists(file) {
			return nil, nil
		}
		entries, err := w.sandbox.git.list(ctx, repository, "config", "--file", file, "--includes", "--list", "-z")
		for _, entry := range entries {
			key, value, hasValue := strings.Cut(entry, "\n")
			if !hasValue {
				value = "true"
			}
			settings = append(settings, setting{key, value})
		}
		return settings, err
	})
	return settings
}

// writeGlobalConfig copies the harmless part of the person's own git settings, and returns their list of files to ignore.
func (w *workspace) writeGlobalConfig(ctx context.Context) (ignored []byte, err error) {
	s := w.sandbox
	dir := filepath.Join(cmp.Or(variable(s.config.Env, "XDG_CONFIG_HOME"), filepath.Join(s.home, ".config")), "git")
	files := []string{filepath.Join(dir, "config"), filepath.Join(s.home, ".gitconfig")}
	if chosen := variable(s.config.Env, "GIT_CONFIG_GLOBAL"); chosen != "" {
		files = []string{chosen}
	}
	var shown []setting
	for _, file := range files {
		shown = append(shown, harmless(w.readSettings(ctx, file, filepath.Join(w.root, gitFolder)))...)
	}
	ignore := filepath.Join(dir, "ignore")
	for _, each := range shown {
		if each.key == "core.excludesfile" {
			ignore = policy.Locate([]string{s.home}, strings.TrimPrefix(each.value, "~/"))
		}
	}
	if !s.mayBeWritten(ignore) { // or else a command could make it a link to any file, and be given a copy
		ignored, _ = os.ReadFile(ignore) // most people have none
	}
	shown = slices.DeleteFunc(shown, func(each setting) bool { return each.key == "core.excludesfile" })
	return ignored, writeFile(filepath.Join(w.files, globalConfigName), 0o644, formatSettings(shown))
}

// gitProgram is the person's git, which the desktop runs unconfined to read settings and the index.
type gitProgram struct {
	// path is empty if there is none.
	path string
	env  []string
}

// list runs a git command that changes nothing and runs nothing else, and returns the entries that it prints, each ended by NUL.
func (g gitProgram) list(ctx context.Context, repository string, args ...string) ([]string, error) {
	if g.path == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, g.path, append([]string{"--git-dir", repository, "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Env = "/", g.env
	output, err := cmd.Output()
	return strings.FieldsFunc(string(output), func(c rune) bool { return c == 0 }), err
}
