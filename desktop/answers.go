package desktop

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
	"github.com/onceward/onceward/internal/atomicfile"
)

// AnswerFolder holds the answers that a person gave on this computer, but not at the desktop's own
// prompt. They count as local because the folder lies in the state folder, which neither the
// server, the file tools nor a sandboxed command can write to.
type AnswerFolder struct{ path string }

func answersIn(stateDir string) *AnswerFolder {
	return &AnswerFolder{filepath.Join(stateDir, "answers")}
}

// recordedAnswer is a person's consent to one call, as it was shown to them.
type recordedAnswer struct {
	Digest   string            `json:"digest"`
	Decision onceward.Decision `json:"decision"`
	// Shown is the result of shownDigest.
	Shown string `json:"shown"`
}

// shownDigest stands for what an assessment tells a person that a call would do. They read it
// in the server's copy, so the desktop compares this with its own before it believes the answer.
func shownDigest(a api.Assessment) string {
	shown, _ := api.Marshal(api.Assessment{Folder: a.Folder, Change: a.Change, Sandbox: api.SandboxOffer{Folder: a.Sandbox.Folder}}) // a plain struct
	return hashOf(string(shown))
}

// Record notes that the person, having been shown call, gave an answer that allows it. Do so before the server is told.
func (f *AnswerFolder) Record(call api.Call, decision onceward.Decision) error {
	answer, err := api.Marshal(recordedAnswer{
		Digest: api.Digest(call.DeviceID, call.Tool, call.Fallback, call.Args), Decision: decision,
		Shown: shownDigest(*cmp.Or(call.Assessment, &api.Assessment{})),
	})
	if decision == onceward.AllowSandboxed && call.Question != nil && call.Assessment != nil {
		err = cmp.Or(err, f.recordSandbox(call.Question.ChatID, call.Assessment.Sandbox))
	}
	if err = cmp.Or(err, os.MkdirAll(f.path, 0o700)); err != nil {
		return err
	}
	dir, err := os.OpenRoot(f.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	removeOldAnswers(dir)
	return atomicfile.Replace(dir, hashOf(call.ID), 0o600, func(file *os.File) error {
		_, err := file.Write(answer)
		return err
	})
}

// answerLife is within the time for which the journal keeps a call from running again.
const answerLife = journal.Kept / 2

func removeOldAnswers(dir *os.Root) {
	entries, _ := fs.ReadDir(dir.FS(), ".") // an old answer that stays is ignored
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > answerLife {
			_ = dir.Remove(entry.Name())
		}
	}
}

func (f *AnswerFolder) find(id string) (answer recordedAnswer, found bool) {
	if f == nil {
		return answer, false
	}
	path := filepath.Join(f.path, hashOf(id))
	info, statErr := os.Stat(path)
	stored, err := os.ReadFile(path)
	if errors.Join(statErr, err) != nil || time.Since(info.ModTime()) > answerLife {
		return answer, false
	}
	return answer, api.Unmarshal(stored, &answer) == nil
}

// admitRecorded is admit for a call that lacks a local approval in the journal, and may have one in the answer folder.
func (e *Executor) admitRecorded(call api.Claimed, id string, j judged) (judged, error) {
	answer, found := e.config.Answers.find(id)
	if !found {
		return j, errNotLocal
	}
	now := e.preview(j, call.Args)
	if answer.Shown != shownDigest(now) {
		return j, errUnapproved
	}
	j, err := e.admit(call, journal.Approval{Digest: answer.Digest, Scope: now.Scope, ByPerson: true, Sandboxed: answer.Decision == onceward.AllowSandboxed})
	j.Target.Version = now.FileVersion()
	return j, err
}
