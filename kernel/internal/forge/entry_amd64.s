#include "textflag.h"
#include "stubs.h"

// DX carries a closure and R12 is scratch, so the arguments pass untouched.
#define STUB(i) PCALIGN $16; MOVQ ·closures+(8*(i))(SB), DX; MOVQ (DX), R12; JMP R12

TEXT stubs<>(SB), NOSPLIT|NOFRAME, $0-0
	STUBS

TEXT ·stub(SB), NOSPLIT, $0-16
	MOVQ i+0(FP), AX
	SHLQ $4, AX
	LEAQ stubs<>(SB), BX
	ADDQ BX, AX
	MOVQ AX, ret+8(FP)
	RET

TEXT ·Goroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
