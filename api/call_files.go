package api

import (
	"io/fs"
	"strings"

	"github.com/onceward/onceward"
)

// ExecutionTokenHeader carries the execution token of an upload. Unlike the query, it stays out of a proxy's log.
const ExecutionTokenHeader = "X-Sim-Execution-Token"

// UploadKind says whether an upload is a file or a folder.
type UploadKind string

// The kinds of upload. A folder has no bytes.
const (
	UploadFile   UploadKind = "file"
	UploadFolder UploadKind = "directory"
)

// Upload names a file or a folder that a running call uploads.
type Upload struct {
	// Path is relative, with forward slashes. The same path in the same call is the same file.
	Path string     `json:"path"`
	Kind UploadKind `json:"kind"`
}

// Check refuses an unknown kind, and a path that could name anything outside the folder that it is saved to.
func (u Upload) Check() error {
	switch {
	case u.Kind != UploadFile && u.Kind != UploadFolder:
		return onceward.Refuse(onceward.CodeInvalid, "kind must be %s or %s", UploadFile, UploadFolder)
	case len(u.Path) > onceward.MaxFilePathBytes:
		return onceward.Refuse(onceward.CodeInvalid, "the path is over the limit of %d bytes", onceward.MaxFilePathBytes)
	case !fs.ValidPath(u.Path) || u.Path == "." || strings.ContainsRune(u.Path, 0):
		return onceward.Refuse(onceward.CodeInvalid, "the path must be UTF-8 names joined by slashes, of which none is empty, is . or .., or holds NUL")
	}
	return nil
}

// CallFile is a file or a folder that a call has uploaded.
type CallFile struct {
	ID string `json:"id"`
	// Name is the last part of Path.
	Name string     `json:"name"`
	Path string     `json:"path"`
	Kind UploadKind `json:"kind,omitzero"`
	Size int64      `json:"size"`
	// SHA256 is that of a file's bytes, in hex.
	SHA256 string `json:"sha256,omitzero"`
	// Erased is set when only the ID and the Size are still kept.
	Erased bool `json:"erased,omitzero"`
}

// ImportFilesTool is the name of the desktop's tool that uploads a file or a folder.
const ImportFilesTool = "import_local_files"

// ImportFilesArgs are the arguments of ImportFilesTool.
type ImportFilesArgs struct {
	Path string `json:"path"`
	// Glob chooses a folder's files, as in SearchFilesArgs.
	Glob           string `json:"glob,omitzero"`
	IncludeIgnored bool   `json:"includeIgnored,omitzero"`
}

// ImportFilesData is the data of ImportFilesTool. It counts what was uploaded.
type ImportFilesData struct {
	// Call is the id under which the files are listed.
	Call string `json:"call"`
	// Name starts the path of each upload.
	Name    string         `json:"name"`
	Files   int            `json:"files"`
	Folders int            `json:"folders"`
	Bytes   int64          `json:"bytes"`
	Skipped []SkippedFiles `json:"skipped,omitzero"`
}
