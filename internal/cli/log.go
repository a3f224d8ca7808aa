package cli

import (
	"cmp"
	"os"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/desktop/prompt"
)

// logFlags are those of every command that runs until it is stopped.
type logFlags struct {
	LogLevel string `enum:",debug,info,warn,error" default:"" placeholder:"LEVEL" help:"debug, info, warn or error. The default is info, and warn under up."`
}

// logger writes JSON to standard error, or text if that is a terminal. Unless
// questions is nil, lines are written around the open question.
func (f logFlags) logger(stdio Stdio, questions *prompt.Terminal, usual zerolog.Level) zerolog.Logger {
	level, _ := zerolog.ParseLevel(cmp.Or(f.LogLevel, usual.String())) // the flag admits only levels
	out := zerolog.SyncWriter(stdio.Err)
	if questions != nil {
		out = questions
	}
	if isTerminal(stdio.Err) {
		out = zerolog.ConsoleWriter{Out: out, TimeFormat: time.TimeOnly, NoColor: os.Getenv("NO_COLOR") != ""}
	}
	return zerolog.New(out).Level(level).With().Timestamp().Logger()
}
