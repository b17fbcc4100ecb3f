//go:build !noasm

#include "textflag.h"

// Vector instructions that the assembler lacks, on four float32s: Vd = Vn op Vm.
#define ENCODE(op, m, n, d) WORD $(op | (m)<<16 | (n)<<5 | (d))
#define FADD4(m, n, d) ENCODE(0x4e20d400, m, n, d)
#define FMUL4(m, n, d) ENCODE(0x6e20dc00, m, n, d)
#define FDIV4(m, n, d) ENCODE(0x6e20fc00, m, n, d)
#define FABD4(m, n, d) ENCODE(0x6ea0d400, m, n, d)
#define FMLA4(m, n, d) ENCODE(0x4e20cc00, m, n, d)
#define FSQRT4(n, d) ENCODE(0x6ea1f800, 0, n, d)

// A strip kernel keeps a tile of 4 rows by 16 columns in V16 to V31. For each inner index, V0 to V3
// hold the row of b, V4 an element of a, and V5 the weight.
#define PRODUCT(b, total) FMLA4(b, 4, total)
#define ABSOLUTE(b, total) FABD4(b, 4, 6); FMLA4(5, 6, total)
#define SQUARE(b, total) FABD4(b, 4, 6); FMUL4(6, 6, 6); FMLA4(5, 6, total)

#define ROW(TERM, total) \
	VLD1R (R15), [V4.S4]; \
	ADD R5, R15; \
	TERM(0, total); TERM(1, total+1); TERM(2, total+2); TERM(3, total+3)

#define ZERO(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16; \
	VEOR b.B16, b.B16, b.B16; \
	VEOR c.B16, c.B16, c.B16; \
	VEOR d.B16, d.B16, d.B16

// SETUP turns the steps into bytes.
#define SETUP \
	MOVD dst+0(FP), R0; \
	MOVD a+8(FP), R1; \
	MOVD b+16(FP), R2; \
	MOVD weights+24(FP), R3; \
	MOVD dstStep+32(FP), R4; \
	MOVD aRowStep+40(FP), R5; \
	MOVD aColStep+48(FP), R6; \
	MOVD bStep+56(FP), R7; \
	MOVD panelStep+64(FP), R8; \
	MOVD depth+72(FP), R9; \
	MOVD panels+80(FP), R10; \
	MOVBU add+88(FP), R11; \
	LSL $2, R4; LSL $2, R5; LSL $2, R6; LSL $2, R7; LSL $2, R8

#define STRIP(TERM) \
	SETUP; \
	panel: \
	ZERO(V16, V17, V18, V19); \
	ZERO(V20, V21, V22, V23); \
	ZERO(V24, V25, V26, V27); \
	ZERO(V28, V29, V30, V31); \
	CBZ R11, start; \
	MOVD R0, R15; \
	VLD1.P (R15)(R4), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD1.P (R15)(R4), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD1.P (R15)(R4), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VLD1.P (R15)(R4), [V28.S4, V29.S4, V30.S4, V31.S4]; \
	start: \
	MOVD R1, R12; MOVD R2, R13; MOVD R3, R14; MOVD R9, R19; \
	inner: \
	VLD1.P (R13)(R7), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1R.P 4(R14), [V5.S4]; \
	MOVD R12, R15; \
	ROW(TERM, 16); ROW(TERM, 20); ROW(TERM, 24); ROW(TERM, 28); \
	ADD R6, R12; \
	SUB $1, R19; \
	CBNZ R19, inner; \
	MOVD R0, R15; \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (R15)(R4); \
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], (R15)(R4); \
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], (R15)(R4); \
	VST1.P [V28.S4, V29.S4, V30.S4, V31.S4], (R15)(R4); \
	ADD $64, R0; \
	ADD R8, R2; \
	SUB $1, R10; \
	CBNZ R10, panel

TEXT ·productsNEON(SB), NOSPLIT, $0-89
	STRIP(PRODUCT)
	RET

TEXT ·absolutesNEON(SB), NOSPLIT, $0-89
	STRIP(ABSOLUTE)
	RET

TEXT ·squaresNEON(SB), NOSPLIT, $0-89
	STRIP(SQUARE)
	RET

TEXT ·adagradQuads(SB), NOSPLIT, $0-40
	MOVD  weights+0(FP), R0
	MOVD  grad+8(FP), R1
	MOVD  squares+16(FP), R2
	MOVD  quads+24(FP), R3
	FMOVS rate+32(FP), F4
	FMOVS least+36(FP), F5
	VDUP  V4.S[0], V4.S4
	VDUP  V5.S[0], V5.S4

quad:
	VLD1   (R0), [V0.S4]
	VLD1.P 16(R1), [V1.S4]
	VLD1   (R2), [V2.S4]
	VFMLA  V1.S4, V1.S4, V2.S4
	VST1.P [V2.S4], 16(R2)
	FADD4(5, 2, 2)
	FSQRT4(2, 2)
	FDIV4(2, 1, 1)
	VFMLS  V4.S4, V1.S4, V0.S4
	VST1.P [V0.S4], 16(R0)
	SUB    $1, R3
	CBNZ   R3, quad
	RET
