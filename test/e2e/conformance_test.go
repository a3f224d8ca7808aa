package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/test/e2e"
)

func TestConformanceExitsAsItsVerdictsSay(t *testing.T) {
	t.Parallel()
	ours := e2e.Command{Args: []string{"conformance", "--rule", "runs-a-call", "--rule", "journals-the-start", "--", e2e.Binary(t), "desktop"}}.Run(t)
	assert.Zero(t, ours.Code)
	assert.Regexp(t, `^kept +runs-a-call .*\nkept +journals-the-start .*\n$`, ours.Stdout)

	none := e2e.Command{Args: []string{"conformance", "--json", "--rule", "renews", "--", "sh", "-c", "echo no such module"}}.Run(t)
	assert.Equal(t, 1, none.Code)
	assert.Regexp(t, `^\{"rule":"renews".*"verdict":"unchecked".*no such module`, none.Stdout)
}
