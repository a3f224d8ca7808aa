package desktop

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

var errFileChanged = fmt.Errorf("%w for the file as it is now", errUnapproved)

// preview returns a call's assessment with what the call would do as things stand. It may read a file.
func (e *Executor) preview(j judged, args api.JSON) api.Assessment {
	a := j.assessment()
	if j.Target.Path == "" {
		return a
	}
	folder := j.Target.Path
	if j.Target.Action != tool.RunsIn && !isFolder(folder) {
		folder = filepath.Dir(folder)
	}
	a.Folder = strings.ToValidUTF8(folder, "\uFFFD")
	if j.Target.Action == tool.Writes && j.tool.Preview != nil && j.checkArgs(args) == nil {
		a.Change = new(j.tool.Preview(args, j.Target, e.mayReadUnasked(j.Target)))
	}
	return a
}

// withReason tells a person why they are asked about a change for a second time, if they are.
func withReason(a api.Assessment, entry journal.Entry) api.Assessment {
	if entry.FileChanged {
		a.Why = strings.TrimSpace("The file has changed since you were last asked. " + a.Why)
	}
	return a
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// mayReadUnasked reports whether a call could read the target with no approval. A diff
// goes to the server before anyone has answered, so it may quote only such a file.
func (e *Executor) mayReadUnasked(target tool.Target) bool {
	args, _ := api.Marshal(map[string]string{"path": cmp.Or(target.Named, target.Path)}) // or else the read is refused
	read, err := e.judge(api.ReadFileTool, args)
	return err == nil && read.Err == nil && read.Verdict == policy.Allow && read.Target.Path == target.Path
}

// admitAsShown is admit, and also holds a write or an edit to the file that the person was shown.
func (e *Executor) admitAsShown(call api.Claimed, entry journal.Entry) (judged, error) {
	j, err := e.admit(call, entry.Approval)
	if errors.Is(err, errNotLocal) {
		return e.admitRecorded(call, entry.ID, j)
	}
	consent, shownHere := call.Consent, entry.Approval.FileVersion
	if err != nil || shownHere == "" && (consent == nil || consent.FileVersion == "") {
		return j, err
	}
	version := e.preview(j, call.Args).FileVersion()
	// The question on this computer can be newer than the server's copy, so its answer comes first.
	if shownHere != "" && shownHere != version || shownHere == "" && consent.FileVersion != api.VersionDigest(consent.Salt, version) {
		return j, errFileChanged
	}
	j.Target.Version = version
	return j, nil
}
