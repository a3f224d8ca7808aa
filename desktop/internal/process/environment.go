package process

import (
	"os"
	"slices"
	"strings"
)

// Environment returns this process's environment without Onceward's own
// variables, the trace context, and any variable that holds one of secrets.
func Environment(secrets ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name)
		return strings.HasPrefix(name, "ONCEWARD_") || name == "TRACEPARENT" || name == "TRACESTATE" ||
			slices.ContainsFunc(secrets, func(secret string) bool { return secret != "" && strings.Contains(value, secret) })
	})
}
