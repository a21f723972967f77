package nvml

import (
	"fmt"
	"strings"
)

// UUID is that of the card numbered n.
func UUID(n int) string { return fmt.Sprintf("GPU-%x1d0c9e4-7b52-4f0a-9c36-5e8a2d41f7%02x", n%16, n) }

// MIGUUID is that of a card's GPU instance gi.
func MIGUUID(n, gi int) string {
	return fmt.Sprintf("MIG-%x%x6b3f90-2c17-5d48-a0e5-93c7b1f46d2a", n%16, gi%16)
}

// V100 is an idle card with no GPM, which retires pages. more overrides its keys.
func V100(n int, more ...string) string {
	return card(n, `name=Tesla_V100-SXM2-32GB mem_total=34359738368 sm_clock=1530 power_mw=42000 limit_mw=300000
		energy_mj=7000000000+42000 retired_sbe=0 retired_dbe=0 nvlinks=6`, more)
}

// H100 is an idle Hopper card, with GPM, which remaps rows.
func H100(n int, more ...string) string {
	return card(n, `name=NVIDIA_H100_80GB_HBM3 mem_total=85520809984 sm_clock=1980 power_mw=70000 limit_mw=700000
		energy_mj=9000000000+70000 rows_corrected=0 rows_uncorrected=0 remap_pending=0 remap_failed=0 nvlinks=18
		sm_active=0 occupancy=0 tensor=0 dram=0 pcie_tx_mib=0 pcie_rx_mib=0 nvlink_tx_mib=0 nvlink_rx_mib=0`, more)
}

// Training is the keys of an H100 whose load swings, as in training.
const Training = `util=70~100 mem_busy=20~55 mem_used=61000000000 temp=58~71 mem_temp=63~78 power_mw=380000~660000
	energy_mj=9000000000+520000 throttle=0 sm_active=45~92 occupancy=18~41 tensor=22~63 dram=17~48
	pcie_tx_mib=40~180 pcie_rx_mib=300~2400 nvlink_tx_mib=9000~61000 nvlink_rx_mib=9000~61000`

// MIG is an idle instance, to follow the line of the card numbered n.
func MIG(n, gi int, more ...string) string {
	return line(fmt.Sprintf(`mig uuid=%s name=NVIDIA_H100_80GB_HBM3_MIG_1g.10gb gi=%d ci=0
		mem_total=10468982784 mem_used=0 mem_reserved=0`, MIGUUID(n, gi), gi), more)
}

// OldDriver matches the symbols that a driver from before Volta lacks.
func OldDriver() []string {
	return []string{
		"nvmlGpm*", "nvml*Mig*", "nvml*InstanceId", "nvmlDeviceGetMemoryInfo_v2", "nvmlDeviceGetTemperatureV", "nvmlDeviceGetFieldValues",
		"nvmlDeviceGetCurrentClocksEventReasons", "nvmlDeviceGetRemappedRows", "nvmlDeviceGetTotalEnergyConsumption",
	}
}

func card(n int, model string, more []string) string {
	const idle = "util=0 mem_busy=0 mem_used=0 mem_reserved=536870912 temp=31 mem_temp=36 throttle=1 ecc=0 pcie_replays=0 nvlink_replays=0"
	return line(fmt.Sprintf("gpu uuid=%s minor=%d %s %s", UUID(n), n, idle, model), more)
}

func line(first string, more []string) string {
	return strings.Join(strings.Fields(first+" "+strings.Join(more, " ")), " ")
}
