package api

// MaxDiffBytes is the size of the longest FileChange.Diff.
const MaxDiffBytes = 32 << 10

// FileChange is what a write or an edit would do to a file, as the file is now.
type FileChange struct {
	// Path is absolute, with every link followed.
	Path string `json:"path"`
	// Replaces is set if the file exists.
	Replaces bool `json:"replaces,omitzero"`
	// Diff holds the hunks of a unified diff, each starting with an @@ line.
	Diff string `json:"diff,omitzero"`
	// DiffCut is set if Diff is only the start of the change.
	DiffCut bool `json:"diffCut,omitzero"`
	// NoDiff is a sentence that says why Diff is empty.
	NoDiff string `json:"noDiff,omitzero"`
	// Version is any text that differs once this account is out of date. A person's
	// answer is bound to it, and a remembered answer is not.
	Version string `json:"version,omitzero"`
}

// FileVersion returns the Version of the assessment's Change, or "" if it has none.
func (a Assessment) FileVersion() string {
	if a.Change == nil {
		return ""
	}
	return a.Change.Version
}
