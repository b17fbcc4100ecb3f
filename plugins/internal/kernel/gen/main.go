// Command gen writes the amd64 assembly of package kernel: each kernel once for AVX2 and once for
// AVX-512. It is a module of its own so that avo stays out of the product's dependencies.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

// generators holds, for each assembly file, what emits its kernels for one instruction set.
var generators = map[string]func(isa){}

func main() {
	name := flag.String("kernels", "", "the file of kernels to write")
	flag.Parse()
	generator, ok := generators[*name]
	if !ok {
		log.Fatalf("no kernels are called %q", *name)
	}
	ConstraintExpr("!noasm")
	generator(isa{"AVX2", 8})
	generator(isa{"AVX512", 16})
	Generate()
}
