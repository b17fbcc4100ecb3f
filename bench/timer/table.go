package main

import (
	"context"
	"math"
	"time"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// timeTable reads a table against a graph. It also gives its number of values, and a checksum of a hundred rows.
func timeTable(ctx context.Context, edges, kind, file string) (any, error) {
	source, err := readers.SourceOf(edges).With([]string{kind + ".table=" + file})
	if err != nil {
		return nil, err
	}
	dataset, err := readers.Load(ctx, source, readers.Options{})
	if err != nil {
		return nil, err
	}
	start := time.Now()
	table, _, err := readers.LoadTable(ctx, source.Tables()[0], dataset.Schema, readers.Options{})
	if err != nil {
		return nil, err
	}
	seconds := time.Since(start).Seconds()
	var values block.Matrix
	if table.Attributes != nil {
		values = table.Attributes.Matrix
	} else {
		values = *table.Similarity.Dense
	}
	return map[string]any{"seconds": seconds, "values": len(values.Data), "check": checksum(values)}, nil
}

// checksum weighs the bits of each value by its position.
func checksum(values block.Matrix) (sum uint64) {
	position := uint64(0)
	for row := 0; row < values.Rows; row += max(1, values.Rows/100) {
		for _, value := range values.Row(row) {
			position++
			sum += position * uint64(math.Float32bits(value))
		}
	}
	return sum
}
