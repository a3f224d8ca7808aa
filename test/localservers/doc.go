// Package localservers tests the official MCP servers through a real desktop, against the official TypeScript client.
package localservers
