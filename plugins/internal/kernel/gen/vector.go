package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	generators["vector"] = func(s isa) {
		reductions(s)
		arithmetic(s)
		exponentials(s)
		steps(s)
	}
}

func reductions(s isa) {
	l := s.loop("dot", "(a, b []float32) float32", "a", "b")
	l.sum(4, func() vector { return l.mul(l.load("a"), l.load("b")) })

	l = s.loop("sum", "(x []float32) float32", "x")
	l.sum(4, func() vector { return l.load("x") })

	l = s.loop("max", "(x []float32) float32", "x")
	l.reduce(4, VMAXPS, constant(float32(math.Inf(-1))), func() vector { return l.load("x") })
}

func arithmetic(s isa) {
	l := s.loop("axpy", "(dst []float32, alpha float32, x []float32)", "dst", "x")
	alpha := l.scalar("alpha")
	l.each(func() { l.store("dst", l.mulAdd(alpha, l.load("x"), l.load("dst"))) })

	l = s.loop("scale", "(dst []float32, alpha float32, x []float32)", "dst", "x")
	alpha = l.scalar("alpha")
	l.each(func() { l.store("dst", l.mul(alpha, l.load("x"))) })

	binary := func(name string, instruction func(vector, Op) vector) {
		l := s.loop(name, "(dst, a, b []float32)", "dst", "a", "b")
		l.each(func() { l.store("dst", instruction(l.load("a"), l.load("b"))) })
	}
	binary("add", s.add)
	binary("sub", s.sub)
	binary("mul", s.mul)

	l = s.loop("mulAdd", "(dst, a, b []float32)", "dst", "a", "b")
	l.each(func() { l.store("dst", l.mulAdd(l.load("a"), l.load("b"), l.load("dst"))) })
}

func exponentials(s isa) {
	l := s.loop("expSum", "(dst, x []float32, shift, floor float32) float32", "dst", "x")
	shift, floor := l.scalar("shift"), l.scalar("floor")
	l.sum(1, func() vector {
		e := l.exp(l.sub(l.load("x"), shift), floor)
		l.store("dst", e)
		return e
	})

	l = s.loop("sigmoid", "(dst, x []float32)", "dst", "x")
	one := l.read(constant(1))
	l.each(func() {
		e := l.exp(l.mul(l.load("x"), constant(-1)), constant(-87))
		l.store("dst", l.div(one, l.add(one, e)))
	})

	l = s.loop("tanh", "(dst, x []float32)", "dst", "x")
	one = l.read(constant(1))
	l.each(func() {
		e := l.exp(l.mul(l.load("x"), constant(-2)), constant(-87))
		l.store("dst", l.div(l.sub(one, e), l.add(one, e)))
	})
}

func steps(s isa) {
	l := s.loop("adagrad", "(weights, grad, squares []float32, rate float32)", "weights", "grad", "squares")
	rate := l.scalar("rate")
	l.each(func() {
		grad := l.load("grad")
		squares := l.mulAdd(grad, grad, l.load("squares"))
		l.store("squares", squares)
		l.store("weights",
			l.mulSub(l.mul(grad, l.inverseRoot(l.add(squares, constant(tiny)))), rate, l.load("weights")))
	})

	l = s.loop("adam", "(weights, grad, mean, squares []float32, rate, beta1, beta2, epsilon float32)",
		"weights", "grad", "mean", "squares")
	rate, beta1, beta2, epsilon := l.scalar("rate"), l.scalar("beta1"), l.scalar("beta2"), l.scalar("epsilon")
	rest1, rest2 := l.sub(l.read(constant(1)), beta1), l.sub(l.read(constant(1)), beta2)
	l.each(func() {
		grad := l.load("grad")
		mean := l.mulAdd(rest1, grad, l.mul(beta1, l.load("mean")))
		squares := l.mulAdd(l.mul(rest2, grad), grad, l.mul(beta2, l.load("squares")))
		l.store("mean", mean)
		l.store("squares", squares)
		l.store("weights", l.mulSub(l.div(mean, l.add(l.sqrt(squares), epsilon)), rate, l.load("weights")))
	})
}

// tiny keeps a root away from 0, as in package kernel.
const tiny = 1e-20
