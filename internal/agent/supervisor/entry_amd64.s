#include "textflag.h"

// See entry.go. The caller, rt0_go, keeps argv at 32(SP).
TEXT runtime·check(SB), NOSPLIT|NOFRAME, $0
	MOVQ SP, runtimeStack<>(SB)
	MOVQ 40(SP), AX
	MOVQ AX, ·argv(SB)
	CALL ·enter(SB)
	INT  $3

// func startRuntime()
TEXT ·startRuntime(SB), NOSPLIT|NOFRAME, $0-0
	LEAQ runtime·covctrs(SB), DI
	LEAQ runtime·ecovctrs(SB), CX
	SUBQ DI, CX
	XORL AX, AX
	REP; STOSB
	MOVQ runtimeStack<>(SB), SP
	RET

GLOBL runtimeStack<>(SB), NOPTR, $8
