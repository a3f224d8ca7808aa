package cli

import (
	"context"
	"strings"
	"time"

	"github.com/gen2brain/beeep"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/prompt"
	"github.com/onceward/onceward/internal/awake"
	"github.com/onceward/onceward/internal/sleep"
)

// notifyEvery keeps a burst of questions from becoming a burst of notifications.
const notifyEvery = 5 * time.Second

// withSystem lets a desktop raise notifications and hold off sleep, until ctx ends.
func withSystem(ctx context.Context, options desktop.Options) desktop.Options {
	log := options.Log
	keeper := &awake.Keeper{Failed: func(err error) { log.Info().Err(err).Msg("cannot keep this computer awake while a call runs") }}
	tools := make(chan string, 1)
	go notify(ctx, tools, log)
	options.KeepAwake = keeper.Hold
	options.Notify = func(question prompt.Question) {
		select {
		case tools <- question.Tool:
		default:
		}
	}
	return options
}

// notify names only the tool, since a notification can show on a locked screen.
func notify(ctx context.Context, tools <-chan string, log zerolog.Logger) {
	withoutMarkup := strings.NewReplacer("<", "", ">", "", "&", "", "]", "", "$", "", "`", "")
	for warned := false; ; sleep.For(ctx, notifyEvery) {
		select {
		case <-ctx.Done():
			return
		case tool := <-tools:
			text := "An agent asks to use " + withoutMarkup.Replace(api.Visible(tool)) + ". Answer on your page, or run: onceward approve"
			if err := beeep.Notify("Onceward: approval needed", text, ""); err != nil && !warned {
				warned = true
				log.Info().Err(err).Msg("cannot raise a notification")
			}
		}
	}
}
