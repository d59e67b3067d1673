#include "textflag.h"
#include "stubs.h"

// R26 carries a closure and R16 is scratch, so the arguments pass untouched.
#define STUB(i) PCALIGN $32; MOVD ·closures+(8*(i))(SB), R26; MOVD (R26), R16; JMP (R16)

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

TEXT ·stub(SB), NOSPLIT, $0-16
	MOVD i+0(FP), R0
	MOVD $stubs<>(SB), R1
	ADD  R0<<5, R1, R0
	MOVD R0, ret+8(FP)
	RET

TEXT ·Goroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET
