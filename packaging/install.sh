#!/bin/sh
# install.sh BIN ROOT PREFIX [NATIVE-BIN]
# Copies the commands in BIN, and all that goes with them, below ROOT. PREFIX is
# where ROOT will be once it is unpacked. NATIVE-BIN has builds that run here.
set -eu
bin=$1 root=$2 prefix=$3 native=${4:-$1}
share=$root/share
umask 022
mkdir -p "$root/bin" "$share/man/man1" "$share/doc/jobmon" "$share/modulefiles/jobmon" \
	"$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d"

# New files, and not the old ones overwritten: running loggers keep theirs.
install -m 755 "$bin/jobmon" "$bin/jobmon-probe" "$bin/jobsum" "$root/bin/"
for name in jobmon jobsum; do
	"$native/$name" completion bash >"$share/bash-completion/completions/$name"
	"$native/$name" completion zsh >"$share/zsh/site-functions/_$name"
	"$native/$name" completion fish >"$share/fish/vendor_completions.d/$name.fish"
	go run ./tools/man "$native/$name" >"$share/man/man1/$name.1"
done

mkdir -p "$share/doc/jobmon/schema" "$share/doc/jobmon/examples" "$share/doc/jobmon/series"
cp series/example_test.go "$share/doc/jobmon/series/"
cp -R README.md docs "$share/doc/jobmon/"
cp schema/*.schema.json "$share/doc/jobmon/schema/"
cp -R examples/slurm examples/pbs examples/rates examples/follow.py "$share/doc/jobmon/examples/"

version=$("$native/jobmon" --version | cut -d' ' -f2)
PREFIX=$prefix awk '$1 == "set" && $2 == "prefix" && ENVIRON["PREFIX"] != "" { $0 = "set prefix {" ENVIRON["PREFIX"] "}" } 1' \
	packaging/modulefile >"$share/modulefiles/jobmon/$version"

mkdir -p "$share/jobmon" "$root/lib/systemd/system"
cp packaging/monitoring/* "$share/jobmon/"
PREFIX=${prefix:-/usr} awk 'sub(/^ExecStart=\/usr/, "") { $0 = "ExecStart=" ENVIRON["PREFIX"] $0 } 1' \
	packaging/jobsum-serve.service >"$root/lib/systemd/system/jobsum-serve.service"

# The licences of the libraries that are linked in.
{
	echo "Go"
	cat "$(go env GOROOT)/LICENSE" 2>/dev/null || echo "https://go.dev/LICENSE" # some distributions move the file
	CGO_ENABLED=1 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/... | sort -u |
		while read -r module dir; do
			printf '\n\n%s\n' "$module"
			cat "$dir"/LICENSE*
			for notice in "$dir"/NOTICE*; do [ ! -f "$notice" ] || cat "$notice"; done
		done
} >"$share/doc/jobmon/third-party-licences.txt"
