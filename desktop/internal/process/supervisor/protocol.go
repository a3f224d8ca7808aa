// Package supervisor is the process that stands between the desktop and a program
// that it runs. It keeps track of all the program's descendants, and ends them when
// it is told to, when their deadline passes, or when the desktop dies. Being a
// process of its own, it does so even while the desktop is suspended.
//
// It is the desktop's own executable, started again under [Name]. This package's
// init then takes the process over, so an app that embeds the desktop needs no code
// for it. Go initialises a package soon after its imports: keep them few and small,
// or every command waits for theirs.
//
// The two sides exchange gob values over a pair of pipes:
//
//	desktop:    Program, then any number of Orders
//	supervisor: true (about to start it), a string (why it did not start, or empty),
//	            Exit, true (nothing is left)
package supervisor

import "time"

// Name is a supervisor's first argument. The others are the numbers of five inherited
// files: the pipes from and to the desktop, and the program's three standard streams.
const Name = "onceward-supervisor"

// Program is what to run. It is not in the supervisor's arguments, where a
// command's own `pkill -f` would match it.
type Program struct {
	// Argv is the program and its arguments. A bare name is looked for on Env's PATH.
	Argv []string
	// CommandLine, if set, is what Windows passes in place of the quoted Argv.
	CommandLine string
	Dir         string
	// Env is the whole environment.
	Env []string
	// Deadline is the first deadline. If it has passed, the program does not start.
	Deadline Deadline
	// NoLeftovers stops all that the program started as soon as it exits.
	NoLeftovers bool
	// Terminal makes its standard input, a pseudo-terminal, its controlling terminal. Windows has none.
	Terminal bool
}

// Deadline says when a program is stopped if it is still running. The zero Deadline is never.
type Deadline struct {
	// At is a time of the uptime clock.
	At time.Duration
	// Grace is the time from TERM to KILL.
	Grace time.Duration
}

// Order replaces the deadline. Once a stop has begun, it can only bring the KILL forward.
type Order struct {
	Deadline Deadline
	// Leftovers applies the deadline even if the program itself has exited.
	Leftovers bool
}

// Exit is how a program ended.
type Exit struct {
	// Code is the exit code. A program ended by a signal has 128 plus its number.
	Code int
	// StoppedAt is the At of the deadline that stopped it, or zero if it ended by itself.
	StoppedAt time.Duration
	// Signalled says that the stop came from a signal to the supervisor, as when the system shuts down.
	Signalled bool
	// Leftovers is set unless all its descendants are known to have ended. After
	// a stop, that means that one has survived KILL, as another user's process does.
	Leftovers bool
}

// Killed is the exit code of a program that was killed.
const Killed = 128 + 9
