package sandbox

import (
	"regexp"
	"slices"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

const wayOut = "To run outside the sandbox, submit the command again with args.sandbox set to false; the user will be asked."

// hintWindow is how much of the end of each stream is searched for the sign of a wall.
const hintWindow = 16 << 10

var (
	noNetwork = regexp.MustCompile(`(?i)network is unreachable|could not resolve|couldn't connect|failed to connect|name resolution|name or service not known|` +
		`connection refused|no such host|dial (tcp|udp|unix)|ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|cannot connect to|could not connect`)
	refused = regexp.MustCompile(`(?i)read-only file system|permission denied|operation not permitted|resource busy|\b(EROFS|EACCES|EPERM|EBUSY)\b|bwrap:|sandbox-exec:`)
	missing = regexp.MustCompile(`(?i)no such file|not found|cannot find|does not exist|directory nonexistent|ENOENT|not a git repository|no such process`)
	// outward matches the start of what may name something beyond the root: an absolute path, or one that climbs.
	outward = regexp.MustCompile(`(?:^|[\s'"‘(=])(\.\.)?/\S`)
)

// hint tells the model of the wall that is the likely cause of a command's failure, if one is.
// It goes by the output alone, so that it gives away nothing of what lies outside.
func hint(result tool.Result, v view) string {
	data, ok := result.Data.(api.TerminalResult)
	if !ok || result.Ending != tool.Failed {
		return ""
	}
	tail := func(stream string) string { return stream[max(0, len(stream)-hintWindow):] }
	wall := ""
	switch output := tail(data.Stdout) + "\n" + tail(data.Stderr); {
	case noNetwork.MatchString(output):
		wall = "it has no network, and cannot reach this computer's own services or another command's"
	case refused.MatchString(output):
		wall = "it can write only in the shared folder and $TMPDIR, and secrets, git's hooks and settings, and other guarded files are hidden or read-only"
	case missesSomethingOutside(output, v):
		wall = "it sees only the shared folder, the system and toolchains, no other process, and a $TMPDIR that is emptied after each command"
	default:
		return ""
	}
	return " It ran in a sandbox, which may be the cause: " + wall + ". " + wayOut
}

func missesSomethingOutside(output string, v view) bool {
	for line := range strings.Lines(output) {
		switch sign := strings.ToLower(missing.FindString(line)); sign {
		case "":
		case "not a git repository", "no such process":
			return true
		default:
			for _, match := range outward.FindAllStringIndex(line, -1) {
				// A path may hold spaces, so its end is not known. Its start is enough.
				path := strings.TrimLeft(line[match[0]:], " \t'\"‘(=")
				isLinked := slices.ContainsFunc(v.links, func(l link) bool { return within(l.path, path) })
				if !isLinked && v.accessTo(path) == empty {
					return true
				}
			}
		}
	}
	return false
}
