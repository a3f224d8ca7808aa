package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const events = `{"Action":"output","Package":"m/a","Test":"TestQuiet","Output":"chatter\n"}
{"Action":"pass","Package":"m/a","Test":"TestQuiet"}
{"Action":"output","Package":"m/a","Test":"TestAway","Output":"    a_test.go:9: skipped because node is not installed\n"}
{"Action":"output","Package":"m/a","Test":"TestAway","Output":"--- SKIP: TestAway (0.00s)\n"}
{"Action":"skip","Package":"m/a","Test":"TestAway"}
{"Action":"output","Package":"m/a","Test":"TestHangs","Output":"panic: test timed out\n"}
{"Action":"output","Package":"m/a","Output":"FAIL\tm/a\n"}
{"Action":"fail","Package":"m/a"}
{"Action":"output","Package":"m/b","Output":"?   \tm/b\t[no test files]\n"}
{"Action":"skip","Package":"m/b"}
`

func TestFailuresAndSkipsAreShownAndASkipFailsCI(t *testing.T) {
	for _, strict := range []bool{false, true} {
		var out strings.Builder
		err := summarize(strings.NewReader(events), &out, strict)
		assert.Equal(t, strict, err != nil)
		assert.Equal(t, "panic: test timed out\nFAIL\tm/a\n\nskipped because node is not installed:\n  a.TestAway\n", out.String())
	}
}
