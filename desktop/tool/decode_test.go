package tool_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/tool"
)

const misfit = "the arguments do not fit the tool's schema"

func TestAWrongArgumentIsAnsweredWithTheRightShape(t *testing.T) {
	const shape = `; send {"path": string, "edits": [{"old": string, "new": string, "all"?: boolean}, ...]}`
	for args, fault := range map[string]string{
		`{"path":7}`:                `: "path" is not a valid string`,
		`{"Path":"x"}`:              `: there is no argument "Path"`,
		`{"edits":[{"all":"yes"}]}`: `: "edits.0.all" is not a valid boolean`,
		`{"edits":[{"from":"a"}]}`:  `: there is no argument "edits.0.from"`,
		`{"edits":"[]"}`:            `: "edits" is not a valid [{"old": string, "new": string, "all"?: boolean}, ...]`,
		`[]`:                        ``,
	} {
		assert.EqualError(t, tool.Call{Args: api.JSON(args)}.Decode(new(api.EditFileArgs)), misfit+fault+shape)
	}
}

func TestTheShapeOfAnAppsOwnArguments(t *testing.T) {
	type page struct {
		Limit uint8 `json:"limit,omitempty"`
	}
	type args struct {
		page
		Since  time.Time
		Scores map[string]float64 `json:"scores"`
		Blob   []byte             `json:"blob"`
		Raw    api.JSON           `json:"raw"`
		Local  string             `json:"-"`
	}
	assert.EqualError(t, tool.Call{Args: api.JSON(`{"blob":"!"}`)}.Decode(new(args)), misfit+`: "blob" is not a valid base64 string; `+
		`send {"limit"?: integer, "Since": string, "scores": {string: number, ...}, "blob": base64 string, "raw": value}`)

	type tree struct{ Left *tree }
	assert.ErrorContains(t, tool.Call{Args: api.JSON(`{"Left":1}`)}.Decode(new(tree)), `{"Left": value}`)
}
