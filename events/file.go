package events

// Uploads marks the payloads that are stored ahead of their event: the chunks of a file.
// Such a payload names this kind and its turn's id as its stream. No stream of the kind holds events.
const Uploads Kind = "upload"

// CallFileAdded records a file or a folder that the runner of a running call has uploaded.
type CallFileAdded struct {
	OfCall
	// Name is a keyed hash of the call's id and the path. It tells a repeated upload from a new one.
	Name Hash `json:"name"`
	// Entry holds the path, the kind and the SHA-256 of the bytes.
	Entry Ref   `json:"entry"`
	Size  int64 `json:"size"`
	// Chunks hold the bytes, in order. A folder and an empty file have none.
	Chunks []Ref `json:"chunks,omitempty"`
}

// Type returns the stored name.
func (*CallFileAdded) Type() string { return "call.file_added" }
