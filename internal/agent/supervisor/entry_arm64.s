#include "textflag.h"

// See entry.go. The caller, rt0_go, keeps argv at 16(RSP).
TEXT runtime·check(SB), NOSPLIT|NOFRAME, $0
	MOVD RSP, R0
	MOVD R0, runtimeStack<>(SB)
	MOVD LR, returnAddress<>(SB)
	MOVD 16(RSP), R0
	MOVD R0, ·argv(SB)
	SUB  $32, RSP
	CALL ·enter(SB)
	UNDEF

// func startRuntime()
TEXT ·startRuntime(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $runtime·covctrs(SB), R0
	MOVD $runtime·ecovctrs(SB), R1

clear:
	CMP    R1, R0
	BHS    start
	MOVB.P ZR, 1(R0)
	JMP    clear

start:
	MOVD runtimeStack<>(SB), R0
	MOVD R0, RSP
	MOVD returnAddress<>(SB), LR
	MOVD ZR, R29
	RET

GLOBL runtimeStack<>(SB), NOPTR, $8
GLOBL returnAddress<>(SB), NOPTR, $8
