package turn

import (
	"slices"

	"github.com/benbjohnson/immutable"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
)

// Files are the files and folders that one call has uploaded. They never change.
type Files struct {
	// Added is in the order of the log.
	Added []*events.CallFileAdded
	Bytes int64
}

// Named returns the file whose path has that hash, or nil.
func (f Files) Named(name events.Hash) *events.CallFileAdded {
	if i := slices.IndexFunc(f.Added, func(file *events.CallFileAdded) bool { return file.Name == name }); i >= 0 {
		return f.Added[i]
	}
	return nil
}

// Files returns what the call with that key has uploaded.
func (t Turn) Files(key string) (files Files) {
	if t.files != nil {
		files, _ = t.files.Get(key)
	}
	return files
}

// withFile keeps files beside their call and not in it, because the live view copies and saves every open Call.
func (t Turn) withFile(file *events.CallFileAdded) Turn {
	before := t.Files(file.Key)
	if t.files == nil {
		t.files = immutable.NewMap[string, Files](nil)
	}
	t.files = t.files.Set(file.Key, Files{Added: append(slices.Clip(before.Added), file), Bytes: before.Bytes + file.Size})
	return t
}

// AddFile records an upload. It does nothing if the call has a file of that name already.
type AddFile struct {
	Runner Runner
	Token  events.Hash
	File   *events.CallFileAdded
}

// The refusals of a file that would take the call past a limit.
var (
	ErrTooManyFiles  = onceward.Refuse(onceward.CodeLimitReached, "the call is at the limit of %d files and folders", onceward.MaxFilesPerCall)
	ErrFilesTooLarge = onceward.Refuse(onceward.CodeTooLarge, "the call's files would be over the limit of %d MiB", onceward.MaxFileBytesPerCall>>20)
)

func (a AddFile) decide(c *change) error {
	call, err := c.current(a.File.Key)
	if err != nil || call.State != onceward.Running || !call.isClaimedBy(a.Runner, a.Token) {
		return ErrLeaseLost
	}
	switch files := c.State.Files(call.Key); {
	case files.Named(a.File.Name) != nil:
	case len(files.Added) >= onceward.MaxFilesPerCall:
		return ErrTooManyFiles
	case a.File.Size > onceward.MaxFileBytesPerCall-files.Bytes:
		return ErrFilesTooLarge
	default:
		c.Record(a.File)
	}
	return nil
}
