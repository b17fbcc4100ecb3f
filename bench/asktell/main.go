// Asktell runs searches whose losses another program computes, for bench/search.py.
//
// It reads a request as JSON. It then writes each step as a line of JSON and reads its loss, and writes null when the
// search is over. A loss of null ends the search early. Another request may follow.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"github.com/linklab/linklab/orchestrator/search"
)

type request struct {
	Strategy string
	Space    search.Space
	Halving  bool
	search.Options
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		err := serve(in, out)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func serve(in *json.Decoder, out *json.Encoder) error {
	var r request
	if err := in.Decode(&r); err != nil {
		return err
	}
	s := search.New(search.Strategies[r.Strategy](r.Space, r.Options), len(search.Budgets(r.Halving)))
	for waiting, _ := s.Ask(); len(waiting) > 0; {
		var loss *float64
		if err := errors.Join(out.Encode(waiting[0]), in.Decode(&loss)); err != nil || loss == nil {
			return err
		}
		s.Tell(waiting[0], *loss)
		steps, _ := s.Ask()
		waiting = append(waiting[1:], steps...)
	}
	return out.Encode(nil)
}
