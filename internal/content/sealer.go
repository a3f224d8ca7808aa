package content

import (
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

// Sealed bytes are the format's version, a nonce, and the ciphertext. The nonce of
// XChaCha20-Poly1305 is long enough to be random for any number of payloads.
const (
	sealFormat = 1
	headerSize = 1 + chacha20poly1305.NonceSizeX
)

type sealer struct{ aead cipher.AEAD }

func newSealer(key [32]byte) sealer {
	aead, _ := chacha20poly1305.NewX(key[:]) // it fails only for a key of another size
	return sealer{aead}
}

func (s sealer) seal(plain, boundTo []byte) []byte {
	header := make([]byte, headerSize, headerSize+len(plain)+s.aead.Overhead())
	header[0] = sealFormat
	_, _ = rand.Read(header[1:]) // it never fails
	return s.aead.Seal(header, header[1:], plain, boundTo)
}

func (s sealer) open(sealed, boundTo []byte) ([]byte, error) {
	if len(sealed) < headerSize {
		return nil, errors.New("it is cut off")
	}
	if sealed[0] != sealFormat {
		return nil, fmt.Errorf("it is in format %d, which this binary does not know; upgrade onceward", sealed[0])
	}
	return s.aead.Open(nil, sealed[1:headerSize], sealed[headerSize:], boundTo)
}
