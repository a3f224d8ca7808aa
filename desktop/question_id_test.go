package desktop_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
)

func TestAnAnswerNamesTheQuestionThatItsAssessmentMade(t *testing.T) {
	scenario(t, "at the prompt", func(r *rig) {
		r.start()
		c := r.offer("t.a", "risky", `{}`, gated(onceward.GatedByDevice))
		(<-r.asked).answer <- onceward.Allow
		synctest.Wait()
		assert.Equal(r, "question of t.a", c.answered)
	})
}
