package export

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/onceward/onceward/internal/content"
)

// Signer signs a deployment's checkpoints and exports.
type Signer struct {
	note.Signer
	PublicKey string
}

// NewSigner returns the signer of a deployment, which is the same on every node.
func NewSigner(secret content.Secret) (Signer, error) {
	seed := secret.Derive("checkpoints")
	id := sha256.Sum256(seed[:])
	private, public, err := note.GenerateKey(bytes.NewReader(seed[:]), fmt.Sprintf("onceward/%x", id[:6]))
	if err != nil {
		return Signer{}, err
	}
	signer, err := note.NewSigner(private)
	return Signer{signer, public}, err
}

func (s Signer) checkpoint(tree tlog.Tree) (string, error) {
	signed, err := note.Sign(&note.Note{Text: fmt.Sprintf("%s\n%d\n%s\n", s.Name(), tree.N, tree.Hash)}, s.Signer)
	return string(signed), err
}

// ParsePublicKey reads a key as `onceward keys public` prints it.
func ParsePublicKey(text string) (note.Verifier, error) {
	key, err := note.NewVerifier(strings.Trim(text, "\ufeff \t\r\n"))
	if err != nil {
		return nil, errors.New("the public key is not one that `onceward keys public` printed")
	}
	return key, nil
}

// OpenCheckpoint returns the tree of a checkpoint that key signed, however an editor saved it.
func OpenCheckpoint(text string, key note.Verifier) (tlog.Tree, error) {
	tree, tidy, err := readCheckpoint(text)
	if err != nil {
		return tree, err
	}
	if _, err := note.Open([]byte(tidy), note.VerifierList(key)); err != nil {
		return tree, errors.New("the checkpoint was changed, or is not signed by this public key")
	}
	return tree, nil
}

// CheckpointSize returns how many events a checkpoint claims to cover, without verifying it.
func CheckpointSize(text string) (int64, error) {
	tree, _, err := readCheckpoint(text)
	return tree.N, err
}

func readCheckpoint(text string) (tree tlog.Tree, tidy string, err error) {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, "\ufeff \t\r\n"); line != "" {
			lines = append(lines, line+"\n")
		}
	}
	const bodyLines = 3
	if len(lines) > bodyLines {
		size, badSize := strconv.ParseUint(strings.TrimSpace(lines[1]), 10, 62)
		if hash, badHash := tlog.ParseHash(strings.TrimSpace(lines[2])); badSize == nil && badHash == nil {
			return tlog.Tree{N: int64(size), Hash: hash}, strings.Join(lines[:bodyLines], "") + "\n" + strings.Join(lines[bodyLines:], ""), nil
		}
	}
	return tree, "", errors.New("that is not a checkpoint, which has a name, a size, a hash and a signature, each on its own line")
}
