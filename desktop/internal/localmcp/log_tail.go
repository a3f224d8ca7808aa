package localmcp

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/onceward/onceward/api"
)

// maxLogTail is how much is kept of what a server prints besides messages.
const maxLogTail = 4 << 10

// logTail is the end of all that was written to it. It is safe for concurrent use.
type logTail struct {
	mu   sync.Mutex
	kept []byte
}

func (w *logTail) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kept = append(w.kept, p[max(0, len(p)-maxLogTail):]...)
	w.kept = w.kept[max(0, len(w.kept)-maxLogTail):]
	return len(p), nil
}

// lines returns those that are not blank, fit for a terminal.
func (w *logTail) lines() (lines []string) {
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
// call, its output may hold arguments, which no log may. That then goes only to a private file.
func (s *Server) reportDown(why error, lines []string, wasCalled bool) {
	entry := s.log.Warn().Err(why)
	if len(lines) > 0 {
		if !wasCalled {
			entry = entry.Strs("output", lines)
		}
		path := filepath.Join(s.config.StateDir, "mcp-"+s.name+".log")
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err == nil {
			entry = entry.Str("outputFile", path)
		}
	}
	entry.Msg("the local MCP server is down; trying again")
}
