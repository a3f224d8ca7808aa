package tool

// Target is the file or folder that a call would act on, with every link followed.
type Target struct {
	Action Action
	Path   string
}

// Action is what a call does to its Target. The zero Action is unknown.
type Action int

// A command runs in its target.
const (
	Reads Action = iota + 1
	Writes
	RunsIn
)
