package grep

import "github.com/onceward/onceward/api"

// maxMatchBytes is the text after which Matches takes no more.
const maxMatchBytes = 1 << 20

// Matches collects matching lines, up to Limit of them or 1 MiB of their text.
type Matches struct {
	Limit int
	List  []api.LineMatch
	// More says that a match was left out.
	More  bool
	bytes int
}

// Add takes match, unless m is full.
func (m *Matches) Add(match api.LineMatch) bool {
	if m.More = m.More || len(m.List) == m.Limit || m.bytes >= maxMatchBytes; m.More {
		return false
	}
	m.List = append(m.List, match)
	m.bytes += len(match.Path) + len(match.Text) + length(match.Before) + length(match.After)
	return true
}

// addAfter gives the last match one more line of context.
func (m *Matches) addAfter(line string) {
	last := &m.List[len(m.List)-1]
	last.After = append(last.After, line)
	m.bytes += len(line)
}

func length(lines []string) (total int) {
	for _, line := range lines {
		total += len(line)
	}
	return total
}
