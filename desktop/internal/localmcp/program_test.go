package localmcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheArgumentsOfABatchFileStayArguments(t *testing.T) {
	line, err := batchCommandLine("cmd.exe", `C:\Program Files\npx.cmd`, []string{"-y", "", `C:\a b\`, `{"a":"x&y"}`, "%PATH%"})
	require.NoError(t, err)
	assert.Equal(t, `"cmd.exe" /d /v:off /s /c ""C:\Program Files\npx.cmd" ^"-y^" ^"^" ^"C:\a b\\^" ^"{^"^"a^"^":^"^"x^&y^"^"}^" ^"^%PATH^%^""`, line)
	_, err = batchCommandLine("cmd.exe", "npx.cmd", []string{"a\nb"})
	assert.Error(t, err)
}

// This checks addresses, and dials none.
func TestOnlyLoopbackIsDialled(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:80": true, "[::1]:80": true, "192.0.2.1:80": false, "[2001:db8::1]:80": false} {
		assert.Equal(t, allowed, onlyLoopback("tcp", address, nil) == nil, address)
	}
}
