package localmcp

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/onceward/onceward/api"
)

// maxLastWords is how much is kept of what a server prints besides messages.
const maxLastWords = 4 << 10

// lastWords is the end of all that was written to it. It is safe for concurrent use.
type lastWords struct {
	mu   sync.Mutex
	kept []byte
}

func (w *lastWords) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kept = append(w.kept, p[max(0, len(p)-maxLastWords):]...)
	w.kept = w.kept[max(0, len(w.kept)-maxLastWords):]
	return len(p), nil
}

// lines returns those that are not blank, fit for a terminal.
func (w *lastWords) lines() (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for line := range strings.Lines(string(w.kept)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, api.Visible(line))
		}
	}
	return lines
}

// reportDown tells the person at this computer, and nobody else, why a server is down. Once it has had a
// call, its last words may hold arguments, which no log may. They then go only to a private file.
func (s *Server) reportDown(why error, words []string, wasCalled bool) {
	entry := s.log.Warn().Err(why)
	if len(words) > 0 {
		if !wasCalled {
			entry = entry.Strs("lastWords", words)
		}
		path := filepath.Join(s.config.StateDir, "mcp-"+s.name+".log")
		if err := os.WriteFile(path, []byte(strings.Join(words, "\n")+"\n"), 0o600); err == nil {
			entry = entry.Str("lastWordsFile", path)
		}
	}
	entry.Msg("the local MCP server is down; trying again")
}
