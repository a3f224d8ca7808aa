package tool

// Target is the file or folder that a call would act on.
type Target struct {
	Action Action
	// Path is absolute, with every link followed.
	Path string
	// Named is the absolute path as the call spelled it, with no link followed. It may be empty.
	// A rule that guards either path guards the call: .bashrc is often a link to a file of another name.
	Named string
	// Command is the running command that a call would type into, if it is known.
	Command string
	// Version, if set, is that of the api.FileChange that a person allowed. A file in any other state must be left alone.
	Version string
}

// Action is what a call does to its Target. The zero Action is unknown.
type Action int

// The actions. A command runs in its target.
const (
	Reads Action = iota + 1
	Writes
	RunsIn
)
