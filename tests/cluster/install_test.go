package cluster

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/tests/rig"
)

// install installs jobmon below work in each way that a site might. The clone
// is of the last commit.
func install(t *testing.T, work string) {
	for _, tool := range []string{"rpm", "man", "modulecmd", "git"} {
		if _, err := exec.LookPath(tool); err != nil {
			rig.Unavailable(t, "the packages cannot be tried: "+err.Error())
		}
	}
	if exec.Command("git", "-C", rig.Top(), "rev-parse", "HEAD").Run() != nil {
		rig.Unavailable(t, "this is not a git checkout")
	}
	run(t, work, "TOP="+human.ShellWord(rig.Top())+" VERSION="+version.Number+`
		make -C "$TOP" build BIN="$PWD/native"
		(work=$PWD; cd "$TOP"; packaging/dist.sh "$work/native" "$work/dist")
		(cd dist; sha256sum --check SHA256SUMS)
		mkdir -p install/{tarball,deb} dpkg only-workload
		cp bin/workload only-workload/
		tar -C install/tarball -xf dist/jobmon-$VERSION-linux-amd64.tar.gz
		dpkg --force-not-root --force-bad-path --log=/dev/null --admindir=dpkg --instdir=install/deb --install dist/jobmon_${VERSION}_amd64.deb
		git clone --quiet "file://$TOP" clone
		make -C clone install PREFIX="$PWD/install/clone/opt"
		rm -rf clone`)
	for script, part := range map[string]string{
		`rpm -qlp dist/*.x86_64.rpm`:                                                                                        "/usr/bin/jobmon\n/usr/bin/jobmon-probe\n/usr/bin/jobsum\n",
		`rpm -qp --qf '%{ARCH}' dist/*.aarch64.rpm`:                                                                         "aarch64",
		`dpkg-deb --field dist/*_arm64.deb Architecture`:                                                                    "arm64",
		`tar -xf dist/*arm64.tar.gz; go version -m *-arm64/bin/jobmon`:                                                      "GOARCH=arm64",
		`man -l install/deb/usr/share/man/man1/jobmon.1`:                                                                    "JOBMON PROLOG",
		`cat install/deb/usr/share/doc/jobmon/third-party-licences.txt`:                                                     "github.com/spf13/cobra",
		`eval "$(MODULEPATH=$(echo $PWD/install/tarball/*/share/modulefiles) modulecmd sh load jobmon)"; command -v jobsum`: "/install/tarball/jobmon-",
		`eval "$(MODULEPATH=$PWD/install/clone/opt/share/modulefiles modulecmd sh load jobmon)"; command -v jobsum`:         "/install/clone/opt/bin/jobsum",
	} {
		if out := run(t, work, script); !strings.Contains(out, part) {
			t.Errorf("%s printed no %q:\n%s", script, part, out)
		}
	}
}

func installed(o outcome) {
	for _, from := range []string{"tarball", "deb", "clone"} {
		m := o.job(from).Whole(o.T, "completed", "n1", "n2")
		rig.Between(o.T, from+": CPU time", m.CPUCoreSeconds, 1, 30)
		want(o, from+": scopes on a hybrid host", m.CPUScope+m.MemScope+o.job(from).Nodes[1].Saved.CgroupVersion, "jobjobcgroup-v1")
	}
	shown := run(o.T, o.dir, "../install/deb/usr/bin/jobsum deb")
	want(o, "the installed jobsum reads it", strings.Contains(shown, "2 of 2 nodes reporting"), true)
}
