package commands

import (
	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

// checkUnits bounds a length in UTF-16 units. least applies to ASCII, or is 1.
func checkUnits(name, text string, least, most int) error {
	if _, tooLong := api.CutUnits(text, most); tooLong || len(text) < least {
		return onceward.Refuse(onceward.CodeInvalid, "%s must be %d to %d characters", name, least, most)
	}
	return nil
}

func checkOptional(name, id string) error {
	if id == "" {
		return nil
	}
	return onceward.CheckOpaque(name, id)
}
