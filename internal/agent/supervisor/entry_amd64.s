#include "textflag.h"

#define SYS_arch_prctl 158
#define ARCH_SET_FS 0x1002
#define ARCH_GET_FS 0x1003

// This replaces the runtime's entry point: see entry.go.
TEXT _rt0_amd64_linux(SB), NOSPLIT|NOFRAME|DUPOK, $0
	MOVQ SP, ·initialStack(SB)

	// Go code finds its goroutine in thread-local storage, which a static program has yet to set up.
	MOVQ $ARCH_GET_FS, DI
	LEAQ ·threadLocal(SB), SI
	MOVQ $SYS_arch_prctl, AX
	SYSCALL
	CMPQ ·threadLocal(SB), $0
	JNE  ready
	MOVQ $ARCH_SET_FS, DI
	LEAQ ·threadLocal+64(SB), SI
	MOVQ $SYS_arch_prctl, AX
	SYSCALL

ready:
	LEAQ ·goroutine(SB), AX
	MOVQ TLS, CX
	MOVQ AX, 0(CX)(TLS*1)
	CALL ·enter(SB)
	INT  $3

// func startRuntime()
TEXT ·startRuntime(SB), NOSPLIT|NOFRAME, $0-0
	LEAQ runtime·covctrs(SB), DI
	LEAQ runtime·ecovctrs(SB), CX
	SUBQ DI, CX
	XORL AX, AX
	REP; STOSB
	MOVQ ·initialStack(SB), SP
	JMP  _rt0_amd64(SB)

GLOBL ·threadLocal(SB), NOPTR, $128

// A goroutine of zeros has a stack without a limit.
GLOBL ·goroutine(SB), NOPTR, $1024
