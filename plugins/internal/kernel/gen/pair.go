package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	generators["pair"] = func(s isa) {
		realPairs(s)
		complexPairs(s)
	}
}

func realPairs(s isa) {
	l := s.loop("absDistance", "(a, b []float32) float32", "a", "b")
	l.sum(2, func() vector { return l.abs(l.sub(l.load("a"), l.load("b"))) })

	l = s.loop("squaredDistance", "(a, b []float32) float32", "a", "b")
	l.sum(2, func() vector {
		d := l.sub(l.load("a"), l.load("b"))
		return l.mul(d, d)
	})

	l = s.loop("absGrad", "(da, db, a, b []float32, weight float32)", "da", "db", "a", "b")
	weight := l.scalar("weight")
	l.each(func() {
		d := l.sub(l.load("a"), l.load("b"))
		signed := l.apply(VXORPS, weight, l.apply(VANDPS, d, bits(1<<31)))
		l.oppose("da", "db", l.where(d, notEqual, constant(0), signed))
	})

	l = s.loop("squaredGrad", "(da, db, a, b []float32, weight float32)", "da", "db", "a", "b")
	weight = l.mul(l.scalar("weight"), constant(2))
	l.each(func() { l.oppose("da", "db", l.mul(weight, l.sub(l.load("a"), l.load("b")))) })
}

// oppose adds v to one slice and takes it from another.
func (l *loop) oppose(plus, minus string, v vector) {
	l.store(plus, l.add(l.load(plus), v))
	l.store(minus, l.sub(l.load(minus), v))
}

// halves starts a kernel over complex vectors. The imaginary parts of slice x are known as x+"i".
func (s isa) halves(name, signature string, slices ...string) *loop {
	l := s.loop(name, signature, slices...)
	SHRQ(U8(1), l.left)
	for _, slice := range slices {
		l.bases[slice+"i"] = GP64()
		LEAQ(Mem{Base: l.bases[slice], Index: l.left, Scale: 4}, l.bases[slice+"i"])
	}
	return l
}

func (s isa) squaredModulus(re, im vector) vector {
	return s.mulAdd(re, re, s.mulAdd(im, im, constant(tiny)))
}

func complexPairs(s isa) {
	l := s.halves("complexMulAdd", "(dst, a, b []float32, sign float32)", "dst", "a", "b")
	sign := l.scalar("sign")
	l.each(func() {
		a, ai, b, bi := l.load("a"), l.load("ai"), l.load("b"), l.mul(sign, l.load("bi"))
		l.store("dst", l.mulSub(ai, bi, l.mulAdd(a, b, l.load("dst"))))
		l.store("dsti", l.mulAdd(ai, b, l.mulAdd(a, bi, l.load("dsti"))))
	})

	difference := func() (re, im vector) {
		return l.sub(l.load("a"), l.load("b")), l.sub(l.load("ai"), l.load("bi"))
	}
	l = s.halves("modulusDistance", "(a, b []float32) float32", "a", "b")
	l.sum(1, func() vector {
		square := l.squaredModulus(difference())
		return l.mul(square, l.inverseRoot(square))
	})

	l = s.halves("modulusGrad", "(da, db, a, b []float32, weight float32)", "da", "db", "a", "b")
	weight := l.scalar("weight")
	l.each(func() {
		re, im := difference()
		factor := l.mul(weight, l.inverseRoot(l.squaredModulus(re, im)))
		l.oppose("da", "db", l.mul(re, factor))
		l.oppose("dai", "dbi", l.mul(im, factor))
	})

	l = s.loop("cubes", "(grad, x []float32, weight float32) float32", "grad", "x")
	weight = l.mul(l.scalar("weight"), constant(3))
	l.sum(1, func() vector {
		x := l.load("x")
		signedSquare := l.mul(x, l.abs(x))
		l.store("grad", l.mulAdd(weight, signedSquare, l.load("grad")))
		return l.mul(signedSquare, x)
	})

	l = s.halves("modulusCubes", "(grad, x []float32, weight float32) float32", "grad", "x")
	weight = l.mul(l.scalar("weight"), constant(3))
	l.sum(1, func() vector {
		re, im := l.load("x"), l.load("xi")
		square := l.squaredModulus(re, im)
		modulus := l.mul(square, l.inverseRoot(square))
		factor := l.mul(weight, modulus)
		l.store("grad", l.mulAdd(factor, re, l.load("grad")))
		l.store("gradi", l.mulAdd(factor, im, l.load("gradi")))
		return l.mul(square, modulus)
	})
}
