package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/tool"
)

// Each word of a line is looked up on disk from each folder that the line may be in. Past these limits it asks.
const (
	maxFolders = 8
	maxWords   = 1000
)

var (
	// shellChangers are the built-in commands after which the words of the next command may mean something else.
	shellChangers = strings.Fields(`. alias builtin chdir command declare enable eval exec export fc getopts hash jobs let local
		mapfile popd pushd read readarray readonly set shopt source trap typeset unalias unset wait`)
	// printfAssigns matches the arguments with which bash's printf sets a variable, such as PATH.
	printfAssigns = regexp.MustCompile(`^-v|%[^a-zA-Z]*[hjlLtz]*n`)
	// readers write to no file that they are given. Any other program may.
	readers = strings.Fields(`[ basename cat cd cmp cut diff dirname du echo grep head jq ls printf realpath rg stat tail test wc`)
)

// allowCommands returns Allow if the Allow rules cover a line that starts in folder.
// If they nearly do, it returns Ask and says what is in the way.
func (p Policy) allowCommands(line, folder string) finding {
	if len(p.Commands.Allow) == 0 {
		return finding{}
	}
	commands, ok := p.language().plainCommands(line)
	if !ok {
		return finding{}
	}
	var used, uncovered []string
	for _, words := range commands {
		i := slices.IndexFunc(p.Commands.Allow, func(r Rule) bool { return r.allows(words) })
		if i < 0 {
			uncovered = append(uncovered, strings.Join(words, " "))
		} else if name := ruleName("commands.allow", p.Commands.Allow[i].text); !slices.Contains(used, name) {
			used = append(used, name)
		}
	}
	switch {
	case len(used) == 0:
		return finding{}
	case !p.language().exact:
		return notCovered("Allow rules hold only for bash and sh, on Linux and macOS.")
	case slices.ContainsFunc(commands, evaluatesSubscript):
		return notCovered("Bash would evaluate an array subscript in the line, which can run a command.")
	case len(uncovered) > 0:
		return notCovered("No allow rule covers %.80q.", uncovered[0])
	default:
		return finding{verdict: Allow, rule: strings.Join(used, ", ")}.stricter(p.pathRules().checkCommands(commands, folder))
	}
}

// evaluatesSubscript reports whether a built-in command may take a word for an array's element, as
// in `test -v 'a[$(id)]'`. Bash runs what is between the brackets, though it is quoted.
func evaluatesSubscript(words []string) bool {
	takesNames := slices.Contains(shellChangers, words[0]) ||
		words[0] == "printf" && slices.ContainsFunc(words, printfAssigns.MatchString) ||
		(words[0] == "test" || words[0] == "[") && slices.Contains(words, "-v")
	return takesNames && slices.ContainsFunc(words[1:], func(word string) bool { return strings.Contains(word, "[") })
}

func notCovered(format string, args ...any) finding {
	return finding{verdict: Ask, rule: "the limits of commands.allow", why: fmt.Sprintf(format, args...)}
}

// checkCommands asks about allowed commands that would leave the roots, change the shell, or be given a guarded path.
func (p *pathRules) checkCommands(commands [][]string, start string) finding {
	if _, inRoot := p.rootOf(start); !inRoot {
		return notCovered("Allow rules hold only in the shared folders.")
	}
	if len(slices.Concat(commands...)) > maxWords {
		return notCovered("Allow rules cover a line of up to %d words.", maxWords)
	}
	reading, writing := p.lookup(tool.Reads, true), p.lookup(tool.Writes, true)
	folders := []string{start}
	for i, words := range commands {
		lookup := writing
		if slices.Contains(readers, words[0]) {
			lookup = reading
		}
		for _, folder := range folders {
			if found := lookup.checkArguments(words[1:], folder); found.verdict != 0 {
				return found
			}
		}
		switch {
		case i == len(commands)-1:
		case words[0] == "cd":
			if folders = p.afterCd(words[1:], folders); folders == nil {
				return notCovered("The line may leave the shared folders.")
			}
		case slices.Contains(shellChangers, words[0]), words[0] == "printf" && slices.ContainsFunc(words, printfAssigns.MatchString):
			return notCovered("%q can change what the commands after it mean.", words[0])
		}
	}
	return finding{}
}

// afterCd returns the folders that a line may be in after a cd, which may have failed or been
// skipped. It returns nil unless they are known, and all in the roots.
func (p *pathRules) afterCd(args, before []string) []string {
	// The shell resolves .. as text, from a path that may pass through a link.
	if len(args) != 1 || strings.HasPrefix(args[0], "-") || strings.Contains(args[0], "..") || os.Getenv("CDPATH") != "" || 2*len(before) > maxFolders {
		return nil
	}
	after := slices.Clone(before)
	for _, folder := range before {
		folder = Real(Locate([]string{folder}, args[0]))
		if _, inRoot := p.rootOf(folder); !inRoot {
			return nil
		}
		after = append(after, folder)
	}
	return after
}

// checkArguments asks if an argument is a path that a rule restricts. It never denies: the word may not be meant as a path.
func (l *lookup) checkArguments(args []string, folder string) finding {
	for _, arg := range args {
		for _, path := range pathsIn(arg) {
			if !filepath.IsAbs(path) {
				path = folder + "/" + path // not cleaned, since the system follows link/.. through the link
			}
			target := tool.Target{Path: Real(path), Named: filepath.Clean(path)}
			found := l.judgeTarget(target)
			if found.verdict <= Allow {
				continue
			}
			// A file that is missing matters only if the program may create it. `grep process.env` and `git diff HEAD` name no file.
			if _, err := os.Lstat(target.Path); err == nil || l.action == tool.Writes && found.guard != "head" {
				found.verdict = Ask
				return found
			}
		}
	}
	return finding{}
}

// pathsIn returns the paths that an argument may stand for, as in FILE, -fFILE, --file=FILE, @FILE and HEAD:FILE.
func pathsIn(arg string) []string {
	const maxPath = 4096
	paths := []string{arg}
	if i := strings.IndexAny(arg, "=:@"); i >= 0 {
		paths = append(paths, arg[i+1:], arg[strings.LastIndexAny(arg, "=:@")+1:])
	}
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
		paths = append(paths, arg[2:])
	}
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "" || len(path) > maxPath })
}
