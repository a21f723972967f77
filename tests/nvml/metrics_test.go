package nvml

import (
	"debug/elf"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// busy gives each key a value of its own.
const busy = `util=92 mem_busy=11 mem_used=4000000000 sm_clock=1755 temp=61 mem_temp=67 power_mw=312500 energy_mj=123456789 throttle=0x24
	sm_active=0.76 occupancy=1.5 tensor=0.25 dram=3 nvlink_rx_mib=1 nvlink_tx_mib=2 pcie_rx_mib=0.5 pcie_tx_mib=4
	ecc=2 pcie_replays=5 nvlink_replays=1 rows_corrected=3 rows_uncorrected=4 remap_pending=1 retired_sbe=6 retired_dbe=7`

func TestHopper(t *testing.T) {
	t.Parallel()
	s := open(t, nil, "driver chatter", H100(0, busy))
	same(t, "work, from one sample", s.read().GPUs[0].GPUWork, schema.GPUWork{})
	same(t, "the reading", s.readTwice(), wire.Reply{
		Status: schema.StatusOK,
		GPUs: []wire.GPU{{Millijoules: new(uint64(123456789)),
			UUID: UUID(0), Name: "NVIDIA H100 80GB HBM3",
			UtilPct: new(92.0), MemBusyPct: new(11.0), MemUsedBytes: new(uint64(4000000000)), MemTotalBytes: new(uint64(85520809984)),
			SMClockMHz: new(1755.0), TempC: new(61.0), MemTempC: new(67.0), PowerWatts: new(312.5), PowerLimitWatts: new(700.0),
			ThrottleReasons: []string{"power_cap", "thermal"},
			SMActivePct:     new(0.76), SMOccupancyPct: new(1.5), TensorActivePct: new(0.25), DRAMActivePct: new(3.0), WorkSource: "gpm",
			NVLinkRecvBytesPerSec: new(1048576.0), NVLinkSentBytesPerSec: new(2097152.0), PCIeRecvBytesPerSec: new(524288.0), PCIeSentBytesPerSec: new(4194304.0)}},
		Health: []schema.GPUHealth{{
			UUID: UUID(0), ECCUncorrected: new(uint64(2)), PCIeReplays: new(uint64(5)), NVLinkErrors: new(uint64(18)),
			RetiredPages: new(uint64(13)), RemappedRows: new(uint64(7)), RemapPending: new(true), RemapFailed: new(false),
		}},
	})
}

func TestThrottleReasons(t *testing.T) {
	var scene []string
	for i, bits := range []string{"0x1", "0x2", "0x8", "0x48", "0x88", "0x4"} {
		scene = append(scene, V100(i, "throttle="+bits))
	}
	var got []string
	for _, gpu := range open(t, nil, scene...).read().GPUs {
		got = append(got, strings.Join(gpu.ThrottleReasons, " "))
	}
	same(t, "reasons", got, []string{"", "", "hardware", "thermal", "power_brake", "power_cap"})
}

// keysOf lists the keys of a reply's only GPU and of its health.
func keysOf(t *testing.T, reply wire.Reply) []string {
	keys := map[string]json.RawMessage{}
	for _, part := range []any{reply.GPUs[0], reply.Health[0]} {
		text, err := json.Marshal(part)
		rig.Must(t, err)
		rig.Must(t, json.Unmarshal(text, &keys))
	}
	return slices.Sorted(maps.Keys(keys))
}

func without(all, some []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(all), func(key string) bool { return slices.Contains(some, key) }), " ")
}

func TestWhatIsNotSupportedCostsOnlyItself(t *testing.T) {
	t.Parallel()
	all := keysOf(t, open(t, nil, H100(0, busy)).readTwice())
	for keys, want := range map[string]string{
		"util=unsupported": "mem_busy_pct util_pct", "mem_total=unsupported": "mem_total_bytes mem_used_bytes",
		"mem_total=0 mem_used=0 mem_reserved=0": "mem_total_bytes mem_used_bytes", "sm_clock=unknown": "sm_clock_mhz",
		"temp=unsupported": "temp_c", "mem_temp=unsupported": "mem_temp_c", "mem_temp=0": "mem_temp_c", "power_mw=denied": "power_watts",
		"limit_mw=unsupported": "power_limit_watts", "energy_mj=unsupported": "millijoules", "throttle=unsupported": "throttle_reasons",
		"tensor=unsupported": "tensor_active_pct", "nvlink_rx_mib=unsupported": "nvlink_recv_bytes_per_sec",
		"ecc=unsupported": "ecc_uncorrected", "nvlinks=0": "nvlink_errors", "retired_dbe=unsupported": "retired_pages",
		"power_mw=4294967295": "power_watts", "util=4294967295": "util_pct", "dram=900": "dram_active_pct",
		"rows_corrected=unsupported": "remap_failed remap_pending remapped_rows", "pcie_replays=unsupported": "pcie_replays",
	} {
		t.Run(keys, func(t *testing.T) {
			t.Parallel()
			reply := open(t, nil, H100(0, busy, keys)).readTwice()
			same(t, "absent", without(all, keysOf(t, reply)), want)
			holds(t, reply.Reason, "left out: ", strings.Replace(want[strings.LastIndex(want, " ")+1:], "millijoules", "energy", 1))
		})
	}
}

func TestAnOldDriver(t *testing.T) {
	t.Parallel()
	reply := open(t, OldDriver(), V100(0, busy)).readTwice()
	same(t, "keys", strings.Join(keysOf(t, reply), " "), "ecc_uncorrected index mem_busy_pct mem_total_bytes mem_used_bytes name nvlink_errors "+
		"pcie_replays power_limit_watts power_watts retired_pages sm_clock_mhz temp_c throttle_reasons util_pct uuid")
	same(t, "memory, with the driver's own", *reply.GPUs[0].MemUsedBytes, 4000000000+512<<20)
	holds(t, reply.Reason, "lacks nvmlGpmQueryDeviceSupport", "mem_temp_c (the driver lacks nvmlDeviceGetFieldValues)")
}

func TestANewDriver(t *testing.T) {
	lacking := []string{"nvmlDeviceGetTemperature", "nvmlDeviceGetMemoryInfo", "nvmlDeviceGetCurrentClocksThrottleReasons"}
	reply := open(t, lacking, H100(0, busy, "nvlink_replays=unsupported nvlink5_errors=2")).read()
	same(t, "temperature, errors and gaps", fmt.Sprint(*reply.GPUs[0].TempC, *reply.Health[0].NVLinkErrors, reply.Reason), "61 36")
}

func TestASpareCallStandsInForOneThatIsRefused(t *testing.T) {
	reply := open(t, []string{"nvmlDeviceGetName"}, H100(0, busy, "deprecates=1 limit_mw=unsupported set_limit_mw=650000")).read()
	gpu := reply.GPUs[0]
	same(t, "temperature and limit", []*float64{gpu.TempC, gpu.PowerLimitWatts}, []*float64{new(61.0), new(650.0)})
	same(t, "name and gaps", gpu.Name+"; "+reply.Reason, "unknown; left out: name (the driver lacks nvmlDeviceGetName)")
}

// A call to a function that the library lacks would end the probe.
func TestEachSymbolIsLookedUp(t *testing.T) {
	t.Parallel()
	library, err := elf.Open(built(t) + "/libnvidia-ml.so.1")
	rig.Must(t, err)
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	rig.Must(t, err)
	symbols = slices.DeleteFunc(symbols, func(s elf.Symbol) bool { return !strings.HasPrefix(s.Name, "nvml") })
	rig.Between(t, "symbols", len(symbols), 35, 99)
	vital := []string{"nvmlInit_v2", "nvmlDeviceGetCount_v2", "nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetUUID"}
	// The first of each pair is only called where the second is missing.
	lacks := [][]string{
		{"nvmlDeviceGetMemoryInfo", "nvmlDeviceGetMemoryInfo_v2"}, {"nvmlDeviceGetTemperatureV", "nvmlDeviceGetTemperature"},
		{"nvmlDeviceGetCurrentClocksThrottleReasons", "nvmlDeviceGetCurrentClocksEventReasons"}, {"nvmlDeviceGetFieldValues", "nvmlDeviceGetNvLinkErrorCounter"},
		{"nvmlDeviceGetPowerManagementLimit", "nvmlDeviceGetEnforcedPowerLimit"},
	}
	for _, symbol := range symbols {
		lacks = append(lacks, []string{symbol.Name})
	}
	for _, lacking := range lacks {
		t.Run(strings.Join(lacking, "+"), func(t *testing.T) {
			t.Parallel()
			reply := open(t, lacking, H100(0, busy), H100(1), MIG(1, 1, "sm_active=5")).readTwice()
			same(t, "it gives readings", reply.Status == schema.StatusOK, !slices.Contains(vital, lacking[0]))
		})
	}
}
