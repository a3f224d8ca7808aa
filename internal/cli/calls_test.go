package cli

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNoCellIsAFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"ada": "ada", "a-b": "a-b", "": "", "=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)",
		"＝1": "'＝1", "a;=1": "a;'=1",
	} {
		require.Equal(t, want, asText(cell))
	}
	require.Equal(t, "' =1", asText(" =1"))
	require.NotContains(t, asText("\t=1\r"), "\t")
}
