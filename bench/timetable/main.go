// Timetable reads a table of attributes or of similarities against a graph, for bench/tables.py.
//
//	timetable EDGES attributes|similarities FILE
//
// It prints as JSON the seconds that the table took, its number of values, and a checksum of a hundred of its rows.
package main

import (
	"context"
	"encoding/json"
	"log"
	"math"
	"os"
	"time"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: timetable EDGES attributes|similarities FILE")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, edges, kind, file string) error {
	source, err := readers.SourceOf(edges).With([]string{kind + ".table=" + file})
	if err != nil {
		return err
	}
	dataset, err := readers.Load(ctx, source, readers.Options{})
	if err != nil {
		return err
	}
	start := time.Now()
	table, _, err := readers.LoadTable(ctx, source.Tables()[0], dataset.Schema, readers.Options{})
	if err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()
	var values block.Matrix
	if table.Attributes != nil {
		values = table.Attributes.Matrix
	} else {
		values = *table.Similarity.Dense
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"seconds": seconds, "values": len(values.Data), "check": checksum(values),
	})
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
