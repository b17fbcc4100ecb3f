package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	generators["softmax"] = func(s isa) {
		mix(s, "expMix", s.powerOfTwo)
		mix(s, "sigmoidMix", s.sigmoidOfPower)
		addGumbel(s)
	}
}

// As in package kernel.
const (
	mixQueries = 32
	mixReach   = 64
)

// mix works on two vectors of queries. The weights of a tile of keys stay in registers.
func mix(s isa, name string, weigh func(logit vector)) {
	s.function(name, "(mixes, sums, queries, keys *float32, depth, mixed, count int)")
	tile := make([]vector, s.lanes)
	keys, count, keyStep := Load(Param("keys"), GP64()), Load(Param("count"), GP64()), inBytes("depth")
	ADDQ(U8(4), keyStep)

	Label("tile")
	s.tileLogits(tile, keys, keyStep)
	sums := Load(Param("sums"), GP64())
	for half := range 2 {
		place := Mem{Base: sums, Disp: half * s.bytes()}
		total := s.zero()
		for i := half; i < len(tile); i += 2 {
			weigh(tile[i])
			VADDPS(tile[i], total, total)
		}
		VMOVUPS(s.add(total, place), place)
	}
	s.mixTile(tile, keys, keyStep)
	LEAQ(Mem{Base: keys, Index: keyStep, Scale: uint8(len(tile) / 2)}, keys)
	SUBQ(U8(len(tile)/2), count)
	JG(LabelRef("tile"))
	VZEROUPPER()
	RET()
}

// tileLogits starts from the biases, which come last in a query and in a key, and works backwards.
func (s isa) tileLogits(tile []vector, keys, keyStep reg.Register) {
	left, query, lastColumn := Load(Param("depth"), GP64()), GP64(), GP64()
	IMUL3Q(U32(4*mixQueries), left, query)
	ADDQ(Load(Param("queries"), GP64()), query)
	LEAQ(Mem{Base: keys, Index: left, Scale: 4}, lastColumn)
	key := newRows(lastColumn, keyStep, len(tile)/2)
	for row := range len(tile) / 2 {
		bias := s.mul(s.broadcast(key.row(row)), constant(math.Log2E))
		tile[2*row], tile[2*row+1] = s.add(bias, Mem{Base: query}), s.add(bias, Mem{Base: query, Disp: s.bytes()})
	}
	Label("logits")
	key.advance(I8(-4))
	SUBQ(U32(4*mixQueries), query)
	first, second := s.read(Mem{Base: query}), s.read(Mem{Base: query, Disp: s.bytes()})
	for row := range len(tile) / 2 {
		x := s.broadcast(key.row(row))
		VFMADD231PS(first, x, tile[2*row])
		VFMADD231PS(second, x, tile[2*row+1])
	}
	DECQ(left)
	JNZ(LabelRef("logits"))
}

func (s isa) mixTile(tile []vector, keys, keyStep reg.Register) {
	left, mix := Load(Param("mixed"), GP64()), Load(Param("mixes"), GP64())
	TESTQ(left, left)
	JZ(LabelRef("mixed"))
	key := newRows(keys, keyStep, len(tile)/2)
	Label("mix")
	first, second := s.read(Mem{Base: mix}), s.read(Mem{Base: mix, Disp: s.bytes()})
	for row := range len(tile) / 2 {
		x := s.broadcast(key.row(row))
		VFMADD231PS(tile[2*row], x, first)
		VFMADD231PS(tile[2*row+1], x, second)
	}
	VMOVUPS(first, Mem{Base: mix})
	VMOVUPS(second, Mem{Base: mix, Disp: s.bytes()})
	key.advance(U8(4))
	ADDQ(U32(4*mixQueries), mix)
	DECQ(left)
	JNZ(LabelRef("mix"))
	Label("mixed")
}

// powerOfTwo turns x into 2^x, to a relative error of 3e-6, with x held within mixReach of 0.
func (s isa) powerOfTwo(x vector) {
	VMAXPS(constant(-mixReach), x, x)
	VMINPS(constant(mixReach), x, x)
	// Adding this rounds to an integer, and leaves it in the low bits.
	const round = 3 << 22
	power := s.add(x, constant(round))
	rest := s.sub(x, s.sub(power, constant(round)))
	VMOVUPS(constant(0.009570102), x)
	for _, coefficient := range []float32{0.05591786, 0.24024744, 0.69312181, 0.99999926} {
		VFMADD213PS(constant(coefficient), rest, x)
	}
	VPSLLD(U8(23), power, power)
	VPADDD(power, x, x)
}

// sigmoidOfPower turns x into 2^x/(1 + 2^x).
func (s isa) sigmoidOfPower(x vector) {
	s.powerOfTwo(x)
	VDIVPS(s.add(x, constant(1)), x, x)
}

func addGumbel(s isa) {
	l := s.loop("addGumbel", "(dst []float32, start, salt uint32)", "dst")
	counter, salt := l.apply(VPADDD, l.scalar("start"), laneNumbers()), l.scalar("salt")
	l.each(func() {
		random := l.scramble(l.apply(VXORPS, l.apply(VPMULLD, counter, bits(0x9e3779b1)), salt))
		VPADDD(bits(uint32(l.lanes)), counter, counter)
		VPSRLD(U8(9), random, random)
		VCVTDQ2PS(random, random)
		uniform := l.mulAdd(random, constant(1.0/(1<<23)), constant(1.0/(1<<24)))
		l.store("dst", l.sub(l.load("dst"), l.log(l.abs(l.log(uniform)))))
	})
}

// scramble is as in package kernel.
func (s isa) scramble(x vector) vector {
	fold := func(by uint8) vector {
		high := s.vector()
		VPSRLD(U8(by), x, high)
		return s.apply(VXORPS, x, high)
	}
	x = s.apply(VPMULLD, fold(16), bits(0x85ebca6b))
	x = s.apply(VPMULLD, fold(13), bits(0xc2b2ae35))
	return fold(16)
}

// log is ln x for a normal, positive x. It splits x into 2^n·m with m near 1, where ln m = 2·artanh((m − 1)/(m + 1)).
func (s isa) log(x vector) vector {
	n, exponent := s.apply(VPSUBD, x, constant(math.Sqrt2/2)), s.vector()
	VPSRAD(U8(23), n, n)
	VPSLLD(U8(23), n, exponent)
	m := s.apply(VPSUBD, x, exponent)
	VCVTDQ2PS(n, n)
	ratio := s.div(s.sub(m, constant(1)), s.add(m, constant(1)))
	square, series := s.mul(ratio, ratio), s.read(constant(2.0/7))
	for _, odd := range []float32{5, 3, 1} {
		VFMADD213PS(constant(2/odd), square, series)
	}
	return s.mulAdd(n, constant(math.Ln2), s.mul(series, ratio))
}
