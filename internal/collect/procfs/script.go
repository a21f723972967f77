package procfs

import (
	"os"
	"path"
	"slices"
	"strings"
)

const (
	// longestCommandLine is how much of a command line is read.
	longestCommandLine = 4096
	longestScriptName  = 64
)

// An interpreter says how to find the script among a program's arguments. An option that is not
// listed ends the search, because it may take a value, and a value may be a secret. So do the
// options that give code or read it from standard input, such as -c, -e, -s and "-".
type interpreter struct {
	// One-letter options, which can be run together: those without a value, those whose value is the rest of
	// the argument or else the next one, and those whose value, if any, is the rest of the argument.
	flags, withValue, withRest string
	// valueIsApart is true if what follows a letter of withValue is more options, as in a shell.
	valueIsApart bool
	// Whole arguments: options without a value, and options whose value is the next argument.
	words, wordsWithValue string
	// named is the option that gives the script or module, as "-m NAME" or "--file=NAME".
	named string
	// onlyNamed is true if the first argument that is no option is no script either.
	onlyNamed bool
	// code lists the long options that give code, which can be abbreviated. Any other option with "=" holds its own value.
	code string
}

func interpreterOf(name string) (interpreter, bool) {
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pypy":
		return interpreter{flags: "bBdEiIOPqRsSuvx", withValue: "WX", named: "-m"}, true
	case "bash", "sh", "dash", "zsh", "ksh":
		return interpreter{flags: "aCeEflmnuvx", withValue: "oO", valueIsApart: true, words: "--login --noprofile --norc --posix"}, true
	case "perl":
		return interpreter{flags: "sStTuUwWX", withValue: "I", withRest: "mM"}, true
	case "ruby":
		return interpreter{flags: "dvw", withValue: "Ir", words: "-W0 -W1 -W2"}, true
	case "node", "nodejs":
		return interpreter{withValue: "r", words: "--expose-gc --no-warnings", code: "--eval --print --run"}, true
	case "julia":
		return interpreter{flags: "q", withValue: "ptJC", words: "--project --quiet -O0 -O1 -O2 -O3 -g0 -g1 -g2", wordsWithValue: "--threads --procs", code: "--eval --print --module"}, true
	case "R": // which Rscript becomes
		return interpreter{
			words: "--no-echo --slave --no-restore --no-save --save --restore --vanilla --quiet -q --no-readline --no-environ --no-init-file --no-site-file",
			named: "--file", onlyNamed: true,
		}, true
	case "java":
		return interpreter{withRest: "DX", words: "-server -ea", wordsWithValue: "-cp -classpath --add-opens", named: "-jar", onlyNamed: true}, true
	}
	return interpreter{}, false
}

// Script returns the base name of the script, or the name of the module, that the process pid runs. It
// returns "" unless the program called name is an interpreter. Only then is its command line read.
func (fs FS) Script(pid int, name string) string {
	if name == "node-MainThread" || name == "MainThread" { // as Node.js names itself
		name = "node"
	}
	if _, known := interpreterOf(name); !known {
		return ""
	}
	file, err := os.Open(fs.pidPath(pid, "cmdline"))
	if err != nil {
		return ""
	}
	defer file.Close()
	text := make([]byte, longestCommandLine)
	n, _ := file.Read(text) // a process that has ended has none
	argv := strings.Split(string(text[:n]), "\x00")
	return strings.Clone(scriptIn(name, argv[:len(argv)-1])) // the last is empty, or was cut
}

func scriptIn(name string, argv []string) string {
	// A process can overwrite its arguments with a title of its own.
	in, known := interpreterOf(name)
	if !known || len(argv) == 0 || path.Base(argv[0]) != name {
		return ""
	}
	script := in.find(argv[1:])
	base := path.Base(script)
	// A pipe is no script, and a name with these characters is more likely text than a file's.
	if script == "" || strings.HasPrefix(script, "/dev/") && !strings.HasPrefix(script, "/dev/shm/") || strings.HasPrefix(script, "/proc/") ||
		strings.Contains(script, "://") || len(base) > longestScriptName || base[0] == '-' || strings.ContainsAny(base, "=:;@$\"'\n") {
		return ""
	}
	return strings.ToValidUTF8(base, "\uFFFD")
}

func (in interpreter) find(args []string) string {
	listed := func(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
	at := func(i int) string {
		if i < len(args) {
			return args[i]
		}
		return ""
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		long, value, hasValue := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			if in.onlyNamed || strings.HasPrefix(arg, "+") { // a shell's options can begin with that too
				return ""
			}
			return arg
		case arg == in.named:
			return at(i + 1)
		case long == in.named && strings.HasPrefix(arg, "--"):
			return value
		case listed(in.wordsWithValue, arg):
			i++
		case listed(in.words, arg), strings.HasPrefix(arg, "--") && hasValue && !strings.Contains(in.code, long):
		default:
			rest := strings.TrimLeft(arg[1:], in.flags)
			switch {
			case arg == "-":
				return ""
			case rest == "", strings.Contains(in.withRest, rest[:1]):
			case "-"+rest == in.named:
				return at(i + 1)
			case "-"+rest[:1] == in.named:
				return rest[1:]
			case !strings.Contains(in.withValue, rest[:1]):
				return ""
			case len(rest) == 1:
				i++
			case in.valueIsApart:
				return ""
			}
		}
	}
	return ""
}
