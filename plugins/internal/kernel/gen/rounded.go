package main

import . "github.com/mmcloughlin/avo/build"

func init() {
	generators["rounded"] = func(s isa) {
		toFloat := func(total vector) { VCVTDQ2PS(total, total) }
		if s.wide() {
			strip(s, "roundedVNNI", false, func(total, a, b, _ vector) { VPDPWSSD(b, a, total) }, toFloat)
		} else {
			add := func(total, a, b, _ vector) { VPADDD(s.apply(VPMADDWD, a, b), total, total) }
			strip(s, "rounded", false, add, toFloat)
		}
	}
}
