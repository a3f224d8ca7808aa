package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/userpath"
)

const (
	maxGitFileBytes = 1 << 20
	// maxGitFiles bounds the files of settings that are read for one repository, which may include each other.
	maxGitFiles = 64
)

var (
	// gitLine matches the section that a line of git's settings opens, and the key and value that it sets. Each may be absent.
	gitLine     = regexp.MustCompile(`^\s*(?:\[\s*([\w-]+)(?:"(?:\\.|[^"\\])*"|[^\]"])*\])?\s*(?:([\w-]+)\s*=((?:"(?:\\.|[^"\\])*"|\\.|[^"\\#;])*))?`)
	gitUnquoter = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `"`, ``)
)

// namedByGit is a folder of hooks, or a further file of settings, to which git's settings point.
type namedByGit struct {
	key, path string
	// isTop is set if the path is that of the whole checkout.
	isTop bool
}

// covers reports whether a path, spelled loosely, is the file or lies in the folder.
func (n namedByGit) covers(spelled string) bool {
	below, within := Within(filepath.FromSlash(loose(n.path)), filepath.FromSlash(spelled))
	return within && (!n.isTop || !strings.ContainsAny(below, `./\`)) // no hook has such a name
}

// guardByGitSettings asks before a write to a real path that git would run or read settings from,
// though its name is an ordinary one. It looks at each repository above the path.
func (p *pathRules) guardByGitSettings(path string) finding {
	spelled := loose(path)
	for below, top := path, filepath.Dir(path); top != below; below, top = top, filepath.Dir(top) {
		for _, named := range namedByGitIn(top) {
			lifts := func(rule pathRule) bool {
				return rule.matches(exact(path)) && slices.ContainsFunc(rule.spelledOut, func(name string) bool { return named.covers(loose(name)) })
			}
			if named.covers(spelled) && !slices.ContainsFunc(p.allowing[tool.Writes], lifts) {
				return guardOfCode(path, "git's "+named.key)
			}
		}
	}
	return finding{}
}

// namedByGitIn returns nothing unless top is the top of a checkout. It follows every conditional
// include and keeps every value, so it may name more than git would use.
func namedByGitIn(top string) (all []namedByGit) {
	repository := filepath.Join(top, ".git")
	if _, err := os.Stat(repository); err != nil {
		return nil
	}
	if elsewhere, ok := strings.CutPrefix(readGitFile(repository), "gitdir:"); ok {
		repository = Locate([]string{top}, strings.TrimSpace(elsewhere))
	}
	common := Locate([]string{repository}, strings.TrimSpace(readGitFile(filepath.Join(repository, "commondir"))))
	home, _ := os.UserHomeDir() // without one, the person has no settings of their own
	files := []string{
		filepath.Join(common, "config"), filepath.Join(repository, "config.worktree"), os.Getenv("GIT_CONFIG_GLOBAL"),
		filepath.Join(home, ".gitconfig"), filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}
	locate := func(from, value string) string {
		expanded, _ := userpath.ExpandHome(value) // if that fails, git finds nothing there either
		return Locate([]string{from}, cmp.Or(expanded, value))
	}
	for i := 0; i < min(len(files), maxGitFiles); i++ {
		section := ""
		for line := range strings.Lines(readGitFile(files[i])) {
			parts := gitLine.FindStringSubmatch(line)
			section = cmp.Or(parts[1], section)
			switch key, value := strings.ToLower(section+"."+parts[2]), gitUnquoter.Replace(strings.TrimSpace(parts[3])); {
			case value == "":
			case key == "core.hookspath":
				hooks := Real(locate(top, value))
				all = append(all, namedByGit{key: "core.hooksPath", path: hooks, isTop: hooks == top})
			case key == "include.path", key == "includeif.path":
				included := locate(filepath.Dir(files[i]), value)
				all, files = append(all, namedByGit{key: "include.path", path: Real(included)}), append(files, included)
			}
		}
	}
	return all
}

// readGitFile returns the text of a regular file with its continued lines joined, or nothing.
func readGitFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxGitFileBytes {
		return ""
	}
	text, _ := os.ReadFile(path) // git cannot read it either
	return strings.NewReplacer("\ufeff", "", "\\\r\n", "", "\\\n", "").Replace(string(text))
}
