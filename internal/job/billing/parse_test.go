package billing

import (
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/jobmon/jobmon/tests/rig"
)

const (
	nciFile = `date = 2026-01-31
model = "nci"

[queues.normal]
rate = 2
cores_per_node = 48
mem_per_node = "192GB"
`
	slurmFile = `date = 2026-01-31
model = "slurm"
priority_flags = "MAX_TRES"
[queues."gpu.long"]
weights = "CPU=1.0,Mem=0.25G,License/x=2"
licenses = "x:2"
`
	energyFile = `date = 2026-01-31
[energy]
grid_gco2e_per_kwh = 230
pue = 1.3
watts_per_cpu = 5
[queues.gpu]
watts_per_gpu = 400
`
)

func TestAMistakeNamesItsLine(t *testing.T) {
	for _, c := range []struct{ file, from, to, message string }{
		{nciFile, "rate = 2", "rate = ", ":5: not valid TOML"},
		{nciFile, "rate = 2", "rate = 1,25", ":5: not valid TOML"},
		{nciFile, "rate = 2", "rate = 2\nrate = 3", ":6: not valid TOML"},
		{nciFile, `"192GB"`, "\"192GB\"\n[queues.normal]", ":8: not valid TOML"},
		{nciFile, `"192GB"`, "192GB", ":7: not valid TOML"},
		{nciFile, "rate =", "rates =", `:5: unknown key "rates"; the keys here are rate, cores_per_node`},
		{nciFile, "[queues.", "[queue.", `:4: unknown key "queue"`},
		{nciFile, "model", "modle", `:2: unknown key "modle"`},
		{nciFile, "\n\n", "\npriority_flags = ''\n", `:3: unknown key "priority_flags"`},
		{nciFile, "rate = 2", `rate = "two"`, ":5: rate must be SU for each"},
		{nciFile, "rate = 2", "rate = -2", ":5: rate must be"},
		{nciFile, "rate = 2", "rate = nan", ":5: rate must be"},
		{nciFile, "rate = 2", "rate = inf", ":5: rate must be"},
		{nciFile, "rate = 2\n", "", ":4: [queues.normal] has no rate"},
		{nciFile, "= 48", "= 0", ":6: cores_per_node must be a whole number"},
		{nciFile, "= 48", "= 47.5", ":6: cores_per_node must be a whole number"},
		{nciFile, `"192GB"`, "192", ":7: mem_per_node must be a size with its unit"},
		{nciFile, `"192GB"`, `"192"`, ":7: mem_per_node must be a size with its unit"},
		{nciFile, `"192GB"`, `"0GB"`, ":7: mem_per_node must be"},
		{nciFile, `"nci"`, `"lsf"`, `:2: model must be "nci" or "slurm"`},
		{nciFile, "2026-01-31", `"01/02/2026"`, ":1: date must be"},
		{nciFile, "date = 2026-01-31", "", ":1: date is missing"},
		{nciFile, nciFile, "date = 2026-01-31\nmodel = 'nci'", ":1: queues is missing"},
		{nciFile, "[queues.normal]", "[queues]\nnormal = 2\n[queues.other]", ":5: normal must be a table"},
		{nciFile, "[queues.normal]", "[queues]\nfirst = {rate = true}\n[queues.other]", ":5: rate must be"},
		{nciFile, nciFile, "", ":1: model is missing"},
		{slurmFile, "weights", "TRESBillingWeights", `:5: unknown key "TRESBillingWeights"`},
		{slurmFile, "licenses", "licence", `:6: unknown key "licence"`},
		{slurmFile, "MAX_TRES", "MAXTRES", ":3: priority_flags must be"},
		{slurmFile, "MAX_TRES", "MAX_TRES,MAX_TRES_GRES", ":3: priority_flags must be"},
		{slurmFile, "Mem=", "Memory=", `:5: weights: "Memory=0.25G" is not a Slurm resource`},
		{slurmFile, "0.25G", "0.25X", `:5: weights: "Mem=0.25X" has no usable weight`},
		{slurmFile, "1.0", "-1", `:5: weights: "CPU=-1" has no usable weight`},
		{slurmFile, "1.0", "1,5", `:5: weights: "5" is not a Slurm resource`},
		{slurmFile, "Mem=0.25G", "cpu=2", ":5: weights: cpu has two weights"},
		{slurmFile, "x:2", "y:2", ":6: licenses: weights has no License/y"},
		{slurmFile, "x:2", "x:many", ":6: licenses:"},
		{energyFile, "230", "0.23", ":3: grid_gco2e_per_kwh must be grams"},
		{energyFile, "230", `"230 g"`, ":3: grid_gco2e_per_kwh must be grams"},
		{energyFile, "grid_gco2e_per_kwh = 230\n", "", ":2: [energy] has no grid_gco2e_per_kwh"},
		{energyFile, "grid_gco2e_per_kwh", "carbon_intensity", `:3: unknown key "carbon_intensity"`},
		{energyFile, "pue = 1.3\n", "", ":2: [energy] has no pue"},
		{energyFile, "1.3", "0.3", ":4: pue must be"},
		{energyFile, "watts_per_cpu", "watts_per_core", `:5: unknown key "watts_per_core"`},
		{energyFile, "400", `"400W"`, ":7: watts_per_gpu must be a number of watts"},
		{energyFile, "[energy]\n", "", `:2: unknown key "grid_gco2e_per_kwh"`},
		{energyFile, "[energy]", "[carbon]", `:2: unknown key "carbon"`},
		{energyFile, "watts_per_gpu = 400", "rate = 2", ":1: model is missing"},
	} {
		text := strings.Replace(c.file, c.from, c.to, 1)
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := Parse("r.toml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "r.toml"+c.message) {
				t.Errorf("%q gives %v, want %s", text, err, c.message)
			}
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(nciFile)
	rig.Must(t, err)
	clean, err := Parse("r.toml", []byte(nciFile))
	rig.Must(t, err)
	for _, text := range []string{
		wide, "\ufeff" + nciFile, strings.ReplaceAll(nciFile, "\n", " \r\n\r\n"), strings.TrimSpace(nciFile), "# caf\xe9\n" + nciFile,
		"contact = 'help desk'\n" + nciFile + "note = 'checked'\n[site]\nurl = 'x'\n",
		nciFile + "\x00\x00\x00", strings.ReplaceAll(nciFile, " ", "\u00a0"),
		strings.NewReplacer("2026-01-31", `"2026-01-31"`, "nci", "NCI", "= 2\n", "= 2.0\n", "192GB", "192 gib").Replace(nciFile),
		"model = 'nci'\nqueues.normal = {mem_per_node = '192G', cores_per_node = 48, rate = 2}\ndate = 2026-01-31T09:00:00Z",
	} {
		if rates, err := Parse("r.toml", []byte(text)); !reflect.DeepEqual(rates, clean) {
			t.Errorf("%q gives %+v and %v", text, rates, err)
		}
	}
}

func TestACharacterThatIsNotASCIIIsNamedWhole(t *testing.T) {
	for line, want := range map[string]string{
		"name = “é”":          "unexpected curly quote “ (U+201C)",
		"name\u2009= 'a'":     "unexpected special space (U+2009)",
		"name = 'é'\u200b":    "unexpected invisible character (U+200B)",
		"rate = −1":           "unexpected character − (U+2212)",
		`name = "a\é"`:        "unexpected character é (U+00E9)",
		"name =\xa0'Latin-1'": "unexpected character that is not UTF-8",
	} {
		if _, err := Parse("r.toml", []byte("# é\n"+line+"\n")); err == nil || !strings.HasPrefix(err.Error(), "r.toml:2: not valid TOML: "+want) {
			t.Errorf("%q gives %v", line, err)
		}
	}
}

func TestTheBuiltInRatesHoldOnlyWhatIsConfirmed(t *testing.T) {
	confirmed := gadi(t).queues
	if names := slices.Sorted(maps.Keys(confirmed)); !slices.Equal(names, []string{"express", "gpuvolta", "normal"}) {
		t.Errorf("built in: %v", names)
	}
	path := filepath.Join(rig.Top(), "examples/rates/nci-gadi-unconfirmed.toml")
	all, err := Load(path)
	rig.Must(t, err)
	for name, queue := range all.queues {
		if marked := strings.Contains(rig.Text(path), "[queues."+name+"] # UNCONFIRMED"); marked == (queue == confirmed[name]) {
			t.Errorf("%s: marked as unconfirmed: %v", name, marked)
		}
	}
}

func TestTheSlurmExample(t *testing.T) {
	rates, err := Load(filepath.Join(rig.Top(), "examples/rates/slurm.toml"))
	rig.Must(t, err)
	for queue, su := range map[string]float64{"batch": 16, "gpu": 16, "debug": 8} {
		if cost := costOf(t, rates, job(queue, 8, 1, 64, 1)); cost.SU != su {
			t.Errorf("%s: %s, want %v", queue, cost.Arithmetic, su)
		}
	}
}

func TestWhatIsNoRatesFile(t *testing.T) {
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"big": strings.Repeat("#", maxFileBytes+1)})
	for path, message := range map[string]string{dir + "/big": "larger than 1 MiB", dir: "is a directory", dir + "/gadi": "or nci-gadi"} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s gives %v, want %s", path, err, message)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{nciFile, slurmFile, gadiRates, "[[queues]]\n[queues.a.b.c]\nd.e = {f = [1]}"} {
		f.Add([]byte(seed))
	}
	namesALine := regexp.MustCompile(`^r:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text []byte) {
		rates, err := Parse("r", text)
		if err != nil {
			if !namesALine.MatchString(err.Error()) {
				t.Fatalf("no line in: %v", err)
			}
			return
		}
		for name := range rates.queues {
			if cost, err := rates.Cost(using(job(name, 8, 1, 16, 5), 2, 2, 50)); err == nil && !(*cost.IdleSU >= 0 && *cost.IdleSU <= cost.SU && cost.SU < math.Inf(1)) {
				t.Fatalf("%s: %+v", name, cost)
			}
		}
	})
}
