package files

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/textfile"
	"github.com/onceward/onceward/desktop/tool"
)

// snapshot is a file as a preview finds it.
type snapshot struct {
	exists  bool
	content []byte
	// unread says why content is not that of the file, if it is not.
	unread string
	// version is a hash of the path and of all the above. For a file that is unread, its size and time stand in for its content.
	version string
}

func (t tools) snapshot(path string, mayRead bool) snapshot {
	var s snapshot
	file, info, err := t.fence().openFile(path)
	if err == nil {
		defer file.Close()
	}
	if err == nil && mayRead {
		s.content, err = io.ReadAll(io.LimitReader(file, maxEdited+1))
	}
	switch s.exists = !errors.Is(err, fs.ErrNotExist); {
	case !s.exists:
	case !mayRead:
		s.unread = "This computer does not read that file without asking."
	case err != nil:
		s.unread = "The file cannot be read."
	case len(s.content) > maxEdited:
		s.unread = "The file is over 8 MiB."
	}
	state := fmt.Appendf(nil, "%q %t %q %x", path, s.exists, s.unread, sha256.Sum256(s.content))
	if s.unread != "" && err == nil {
		state = fmt.Appendf(state, " %d %d", info.Size(), info.ModTime().UnixNano())
	}
	s.version = fmt.Sprintf("%x", sha256.Sum256(state))
	return s
}

// isAsShown reports whether the target is in the state that a person was shown, if they were shown one.
func (t tools) isAsShown(target tool.Target) bool {
	return target.Version == "" || target.Version == t.snapshot(target.Path, true).version || target.Version == t.snapshot(target.Path, false).version
}

func (t tools) previewWrite(encoded api.JSON, target tool.Target, mayRead bool) api.FileChange {
	var args api.WriteFileArgs
	_ = api.Unmarshal(encoded, &args) // they have passed Check
	return t.preview(target, mayRead, func(string) (after, noDiff string) {
		after, _, err := textOf(contentOf(args))
		if err != nil {
			return "", "The new content is not text."
		}
		return after, ""
	})
}

func (t tools) previewEdit(encoded api.JSON, target tool.Target, mayRead bool) api.FileChange {
	var args api.EditFileArgs
	_ = api.Unmarshal(encoded, &args) // they have passed Check
	return t.preview(target, mayRead, func(text string) (after, noDiff string) {
		for i, edit := range args.Edits {
			var err error
			if text, _, err = replace(text, edit); err != nil {
				return "", fmt.Sprintf("Edit %d does not apply to the file as it is now.", i+1)
			}
		}
		return text, ""
	})
}

// preview describes the change to the text that next returns, or to none if next says why there is none.
func (t tools) preview(target tool.Target, mayRead bool, next func(before string) (after, noDiff string)) api.FileChange {
	now := t.snapshot(target.Path, mayRead)
	change := api.FileChange{Path: strings.ToValidUTF8(target.Path, "\uFFFD"), Replaces: now.exists, Version: now.version, NoDiff: now.unread}
	if change.NoDiff != "" {
		return change
	}
	before, _, err := textOf(now.content)
	if err != nil {
		change.NoDiff = "The file is not text."
		return change
	}
	var after string
	if after, change.NoDiff = next(before); change.NoDiff != "" {
		return change
	}
	// Line ends are shown only where the call changes them.
	if hasOnlyCRLF(before) && hasOnlyCRLF(after) {
		before, after = withLF(before), withLF(after)
	}
	if change.Diff, change.DiffCut = boundedDiff(hunksOf(before, after)); change.Diff == "" {
		change.NoDiff = "No line changes."
	}
	return change
}

func hasOnlyCRLF(text string) bool { return strings.Count(text, "\n") == strings.Count(text, "\r\n") }

// boundedDiff returns as much of hunks as an assessment may hold, in whole lines unless the first changed one is too long.
func boundedDiff(hunks []byte) (diff string, cut bool) {
	hunks = bytes.ToValidUTF8(hunks, []byte("\uFFFD"))
	if len(hunks) <= api.MaxDiffBytes {
		return string(hunks), false
	}
	hunks = hunks[:textfile.UTF8.WholeCharacters(hunks[:api.MaxDiffBytes])]
	if end := bytes.LastIndexByte(hunks, '\n'); end > api.MaxDiffBytes/2 {
		hunks = hunks[:end+1]
	}
	return string(hunks), true
}
