// Package jsonclip cuts down JSON text that is too deep or too long.
package jsonclip

// Clipper empties every array and object at Depth, where the outermost is at 1.
// It takes a text in parts of any size, and does not check that it is JSON.
type Clipper struct {
	Depth int

	at              int
	quoted, escaped bool
}

// Append adds to kept what remains of the text's next part.
func (c *Clipper) Append(kept, part []byte) []byte {
	for _, b := range part {
		outside := c.at < c.Depth
		switch {
		case c.escaped:
			c.escaped = false
		case c.quoted:
			c.quoted, c.escaped = b != '"', b == '\\'
		case b == '"':
			c.quoted = true
		case b == '[' || b == '{':
			c.at++
		case b == ']' || b == '}':
			c.at--
		}
		if outside || c.at < c.Depth {
			kept = append(kept, b)
		}
	}
	return kept
}
