// Timer times single steps of linklab for the scripts in bench, and prints the seconds as JSON.
//
//	timer learner LEARNER PARAMS THREADS DIR
//	timer matrix EXTRACTOR PARAMS THREADS DIR
//	timer table EDGES attributes|similarities FILE
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"github.com/linklab/linklab/plugins/builtin"
	"github.com/linklab/linklab/plugins/sdk"
)

func main() {
	result, err := run(context.Background(), os.Args[1:])
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// pluginTimers each time a built-in on the files of a folder.
var pluginTimers = map[string]func(ctx context.Context, method any, threads int, dir string) (any, error){
	"learner": timeLearner, "matrix": timeMatrices,
}

func run(ctx context.Context, args []string) (any, error) {
	if len(args) == 4 && args[0] == "table" {
		return timeTable(ctx, args[1], args[2], args[3])
	}
	if len(args) != 5 || pluginTimers[args[0]] == nil {
		return nil, errors.New("usage: timer learner|matrix PLUGIN PARAMS THREADS DIR, or timer table EDGES KIND FILE")
	}
	found := slices.IndexFunc(builtin.All, func(p sdk.Plugin) bool { return p.Name == args[1] })
	if found < 0 {
		return nil, fmt.Errorf("no built-in is named %q", args[1])
	}
	method := builtin.All[found].New()
	threads, err := strconv.Atoi(args[3])
	if err := cmp.Or(err, json.Unmarshal([]byte(args[2]), method)); err != nil {
		return nil, err
	}
	return pluginTimers[args[0]](ctx, method, threads, args[4])
}
