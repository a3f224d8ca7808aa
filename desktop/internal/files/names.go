package files

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
)

// batchSize bounds the names that are read at once, and so the wait for a Stop.
const batchSize = 5000

// readNames gives take the names in dir, a batch at a time, until it returns false.
// Each batch is sorted; the batches come in the file system's order.
func readNames(ctx context.Context, dir *os.Root, take func(batch []string) bool) error {
	folder, err := dir.Open(".")
	if err != nil {
		return err
	}
	defer folder.Close()
	for ctx.Err() == nil {
		batch, err := folder.Readdirnames(batchSize)
		if errors.Is(err, io.EOF) {
			break
		}
		if slices.Sort(batch); !take(batch) || err != nil {
			return errors.Join(err, ctx.Err())
		}
	}
	return ctx.Err()
}
