// Command summary runs `go test` with its arguments, prints what failed, and ends
// with what was skipped and why. When CI=true, a skip is a failure.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	test := exec.Command("go", append([]string{"test", "-json"}, args...)...)
	test.Stderr = os.Stderr
	events, err := test.StdoutPipe()
	if err != nil {
		return err
	}
	if err := test.Start(); err != nil {
		return err
	}
	return errors.Join(summarize(events, os.Stdout, os.Getenv("CI") == "true"), test.Wait())
}

// event is a line of `go test -json`. Test is empty for a package's own.
type event struct{ Action, Package, Test, Output string }

// summarize reads events to their end. It fails only for a skip, and only if strict.
func summarize(events io.Reader, out io.Writer, strict bool) error {
	said := map[string]map[string][]string{} // by package and test, until the test ends
	skipped := map[string][]string{}         // by reason
	for lines := bufio.NewReader(events); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		var e event
		if json.Unmarshal(line, &e) != nil {
			e = event{Action: "build-output", Output: string(line)}
		}
		if said[e.Package] == nil {
			said[e.Package] = map[string][]string{}
		}
		tests := said[e.Package]
		switch {
		case e.Action == "build-output":
			fmt.Fprint(out, e.Output)
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== ") && e.Output != "PASS\n":
			tests[e.Test] = append(tests[e.Test], e.Output)
		case e.Test == "" && (e.Action == "pass" || e.Action == "fail"):
			// What remains is of tests that failed, or that a panic or a timeout cut short.
			for _, test := range slices.Backward(slices.Sorted(maps.Keys(tests))) {
				fmt.Fprint(out, strings.Join(tests[test], ""))
			}
		case e.Test != "" && e.Action == "skip":
			why := reason(tests[e.Test])
			skipped[why] = append(skipped[why], path.Base(e.Package)+"."+e.Test)
			delete(tests, e.Test)
		case e.Action == "pass":
			delete(tests, e.Test)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(skipped)) {
		fmt.Fprintf(out, "\n%s:\n  %s\n", why, strings.Join(skipped[why], "\n  "))
	}
	if strict && len(skipped) > 0 {
		return errors.New("CI skips nothing, and these tests were skipped")
	}
	return nil
}

// reason returns the last thing that a skipped test logged, without its file and line.
func reason(output []string) string {
	for _, line := range slices.Backward(output) {
		if place, message, ok := strings.Cut(line, ": "); ok && strings.Contains(place, ".go:") {
			return strings.TrimSpace(message)
		}
	}
	return "skipped without a reason"
}
