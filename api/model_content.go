package api

import "github.com/onceward/onceward"

// Content is one page of a call as a model should read it.
type Content struct {
	Call  string         `json:"call"`
	State onceward.State `json:"state"`
	// IsError is set once the call has ended in anything but success.
	IsError bool    `json:"isError"`
	Blocks  []Block `json:"content"`
	// Page counts from 1. The first page has the start and the end of the output, and the others its middle.
	Page  int `json:"page"`
	Pages int `json:"pages"`
}

// BlockType is the kind of a Block.
type BlockType string

// The kinds of block. Only the tools of local MCP servers give the last three.
const (
	BlockText         BlockType = "text"
	BlockImage        BlockType = "image"
	BlockAudio        BlockType = "audio"
	BlockResource     BlockType = "resource"
	BlockResourceLink BlockType = "resource_link"
)

// Block is a content block of the Model Context Protocol. Its Type decides which fields it has.
type Block struct {
	Type BlockType `json:"type"`
	Text *string   `json:"text,omitzero"`
	// Data is an image or a sound, in base64.
	Data     string `json:"data,omitzero"`
	MIMEType string `json:"mimeType,omitzero"`

	Resource    JSON   `json:"resource,omitzero"`
	URI         string `json:"uri,omitzero"`
	Name        string `json:"name,omitzero"`
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	Size        *int64 `json:"size,omitzero"`
	Icons       JSON   `json:"icons,omitzero"`
	Annotations JSON   `json:"annotations,omitzero"`
	Meta        JSON   `json:"_meta,omitzero"`
}

// TextBlock returns a block of text.
func TextBlock(text string) Block { return Block{Type: BlockText, Text: &text} }
