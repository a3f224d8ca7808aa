package bench_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/test/e2e"
	"github.com/onceward/onceward/test/python"
)

// BenchmarkPython times a call through each Python client, in turns with the same request made bare.
func BenchmarkPython(b *testing.B) {
	s, data := e2e.Serve(b), object(200)
	register(b, s, s.URL, "python").serve(b, func(api.JSON) api.JSON { return data })
	result := e2e.Command{
		Program: python.Tool(b, "python"), Args: []string{python.Source(b, "benchmark.py"), "python", strconv.Itoa(scaled(1000))},
		Env: []string{"PYTHONPATH=" + python.Source(b, "src"), "ONCEWARD_SERVER=" + s.URL, "ONCEWARD_KEY=" + s.Key},
	}.Run(b)
	if result.Code != 0 {
		b.Fatal(result.Stderr)
	}
	for line := range strings.Lines(result.Stdout) {
		client, figures, _ := strings.Cut(strings.TrimSpace(line), "\t")
		note("A call through the "+client+" Python client", "%s", figures)
	}
}
