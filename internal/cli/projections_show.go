package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/onceward/onceward/api"
)

type projectionsShowCmd struct {
	Name  string `arg:"" name:"name" help:"A projection that is kept in SQL."`
	Table string `arg:"" optional:"" name:"table" help:"One of its tables (default: the first)."`
	Limit uint   `env:"-" placeholder:"N" help:"Stop after the first N rows (default: print all)."`
	projectionsFlags
}

func (c *projectionsShowCmd) Run(ctx context.Context, stdio Stdio) error {
	host, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer host.Close()
	var header []string
	for first, err := range atMost(1, host.ProjectionRows(ctx, c.Name, c.Table)) {
		if err != nil {
			return err
		}
		header = slices.Sorted(maps.Keys(first))
	}
	return table[api.ProjectionRow]{
		header: header,
		row: func(row api.ProjectionRow) (cells []string) {
			for _, column := range header {
				var cell string
				if api.Unmarshal(row[column], &cell) != nil {
					cell = string(row[column])
				}
				cells = append(cells, cell)
			}
			return cells
		},
		empty: "The table has no rows.",
	}.print(stdio, c.outputFlags, atMost(c.Limit, host.ProjectionRows(ctx, c.Name, c.Table)))
}
