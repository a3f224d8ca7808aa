package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/desktop"
)

func TestTheDefaultFoldersAreProtectedWhicheverAreInUse(t *testing.T) {
	assert.Subset(t, desktopFlags{}.options(Stdio{}).Protected, []string{defaultDataDir(), desktop.DefaultStateDir()})
}
