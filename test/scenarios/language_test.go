package scenarios_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/shell"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/commands"
)

// words are what follows a command's name: plain words, and name=value options.
type words struct {
	plain   []string
	options map[string]string
}

func (a words) has(word string) bool { return slices.Contains(a.plain, word) }

func (a words) millis(name string) *onceward.Millis {
	d, err := time.ParseDuration(a.options[name])
	if err != nil {
		return nil
	}
	return new(onceward.MillisOf(d))
}

type verb func(*world, words) (string, error)

// run runs one line, lets the node come to rest, and returns what the line printed.
// Commands joined by " | " run at once, and their answers are sorted.
func (w *world) run(line string) string {
	defer synctest.Wait()
	parts := strings.Split(line, " | ")
	if len(parts) == 1 {
		return w.runOne(line)
	}
	printed := make([]string, len(parts))
	var together sync.WaitGroup
	for i, part := range parts {
		together.Go(func() { printed[i] = w.runOne(part) })
	}
	together.Wait()
	slices.Sort(printed)
	return strings.Join(printed, "\n")
}

func (w *world) runOne(line string) string {
	fields, err := shell.Fields(line, nil)
	require.NoError(w.t, err)
	a := words{options: map[string]string{}}
	for _, field := range fields[1:] {
		if name, value, isOption := strings.Cut(field, "="); isOption {
			a.options[name] = value
		} else {
			a.plain = append(a.plain, field)
		}
	}
	do := verbs()[fields[0]]
	require.NotNil(w.t, do, "no such command: %s", line)
	printed, err := do(w, a)
	if err != nil {
		return "refused: " + string(commands.RefusalOf(err).Code)
	}
	return printed
}

func verbs() map[string]verb {
	return map[string]verb{
		"sleep": (*world).sleep, "restart": (*world).restart, "break": (*world).breakPart, "each": (*world).each,
		"device": (*world).device, "signout": (*world).signOut, "revoke": (*world).revoke,
		"inbox": (*world).inbox, "activity": (*world).activity, "listen": (*world).listen, "rings": (*world).rings,
		"claim": (*world).claim, "renew": (*world).renew, "report": (*world).report,
		"turn": (*world).turn, "receipt": (*world).receipt, "stop": (*world).stopIt, "end": (*world).end,
		"submit": (*world).submit, "show": (*world).show, "message": (*world).message,
		"decide": (*world).decide, "withdraw": (*world).withdraw, "key": (*world).makeKey, "unkey": (*world).revokeKey,
		"slot": (*world).slot, "hold": slotVerb((*commands.Slots).Hold), "follow": slotVerb((*commands.Slots).Follow),
		"release": slotVerb((*commands.Slots).Release), "status": (*world).status, "asked": (*world).asked,
	}
}

func (w *world) sleep(a words) (string, error) {
	d, err := time.ParseDuration(a.plain[0])
	time.Sleep(d) // on the fake clock
	return "", err
}

// restart stops the node, or with "killed" kills it, and starts it again after down=DURATION.
// With "timerless", its deadline processor does not run.
func (w *world) restart(a words) (string, error) {
	if a.has("killed") {
		w.kill()
	} else {
		w.stop()
	}
	time.Sleep(cmp.Or(a.millis("down"), new(onceward.Millis)).Duration())
	w.deadlinesAreOff = a.has("timerless")
	w.start()
	return "", nil
}

// breakPart breaks "presence", or the "log" after=N more appends.
func (w *world) breakPart(a words) (string, error) {
	if a.has("presence") {
		w.presenceIsDown.Store(true)
		return "", nil
	}
	after, err := strconv.ParseInt(a.options["after"], 10, 64)
	w.appendsLeft.Store(after)
	return "", err
}

// each runs its other words as commands N times, with @ for the count, and tallies their last answers.
func (w *world) each(a words) (string, error) {
	times, err := strconv.Atoi(a.plain[0])
	tally := map[string]int{}
	for i := range times {
		var printed string
		for _, line := range a.plain[1:] {
			printed = w.runOne(strings.NewReplacer("@", strconv.Itoa(i), ":", "=").Replace(line))
		}
		tally[printed]++
	}
	var lines []string
	for printed, count := range tally {
		lines = append(lines, fmt.Sprintf("%d x %s", count, printed))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n"), err
}
