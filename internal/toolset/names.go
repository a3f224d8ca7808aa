package toolset

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	maxName = 64
	// A name that had to change ends in hashMark and hashBytes of its hash, in hex.
	hashMark  = "_x"
	hashBytes = 6
)

var (
	unfit  = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	hashed = regexp.MustCompile(fmt.Sprintf(`%s[0-9a-f]{%d}$`, hashMark, 2*hashBytes))
)

// NameOf returns the name under which a model sees a tool. It depends on no other tool, so it is stable.
// A name that could be taken for Onceward's own or for a changed one is changed too, so no two collide.
func NameOf(name string) string {
	if len(name) <= maxName && !unfit.MatchString(name) && !hashed.MatchString(name) && !IsHandleTool(name) {
		return name
	}
	hash := sha256.Sum256([]byte(name))
	fit, suffix := unfit.ReplaceAllString(name, "_"), fmt.Sprintf("%s%x", hashMark, hash[:hashBytes])
	return fit[:min(len(fit), maxName-len(suffix))] + suffix
}

// toolNamed undoes NameOf.
func toolNamed(tools []api.Tool, name string) (api.Tool, error) {
	at := slices.IndexFunc(tools, func(tool api.Tool) bool { return NameOf(tool.Name) == name })
	if at < 0 {
		return api.Tool{}, onceward.Refuse(onceward.CodeNotFound, "the desktop has no tool %.200q; list the tools again", name)
	}
	return tools[at], nil
}
