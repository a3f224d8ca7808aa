package desktop_test

import (
	"context"
	"log"
	"os"
	"os/signal"

	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/prompt"
)

// The standard desktop, asking in this terminal if there is one.
func ExampleRun() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	terminal, _ := prompt.New(os.Stdin, os.Stderr) // nil without one
	err := desktop.Run(ctx, desktop.Options{
		Server: "https://broker.example",
		Token:  os.Getenv("ONCEWARD_TOKEN"),
		Roots:  []string{"."},
		Prompt: terminal,
	})
	if err != nil {
		log.Print(err)
	}
}
