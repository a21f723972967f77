#include "textflag.h"

// This replaces the runtime's entry point: see entry.go.
TEXT _rt0_arm64_linux(SB), NOSPLIT|NOFRAME|DUPOK, $0
	MOVD RSP, R0
	MOVD R0, ·initialStack(SB)
	MOVD $·goroutine(SB), g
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
	MOVD ·initialStack(SB), R0
	MOVD R0, RSP
	MOVD ZR, R29
	JMP  _rt0_arm64(SB)

// A goroutine of zeros has a stack without a limit.
GLOBL ·goroutine(SB), NOPTR, $1024
