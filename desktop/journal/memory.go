package journal

import (
	"bytes"
	"io"
)

// Memory is Storage that ends with the process, for tests and simulations. The zero value is empty.
type Memory struct{ Bytes []byte }

// ReadAt implements Storage.
func (m *Memory) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m.Bytes).ReadAt(p, offset)
}

// Append implements Storage.
func (m *Memory) Append(offset int64, frame []byte) error {
	m.Bytes = append(m.Bytes[:offset], frame...)
	return nil
}

// Replace implements Storage.
func (m *Memory) Replace(fill func(io.Writer) error) error {
	var next bytes.Buffer
	if err := fill(&next); err != nil {
		return err
	}
	m.Bytes = next.Bytes()
	return nil
}
