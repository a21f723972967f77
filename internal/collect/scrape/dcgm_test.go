package scrape

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/jobmon/jobmon/schema"
)

const exporterText = `# TYPE DCGM_FI_DEV_GPU_UTIL gauge
DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-a"} 92
# TYPE DCGM_FI_PROF_SM_ACTIVE gauge
DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-a",GPU_I_ID="",hpc_job="1"} 0.007000
DCGM_FI_PROF_SM_ACTIVE{gpu="0",UUID="GPU-a",GPU_I_ID="",hpc_job="2"} 0.007000
DCGM_FI_PROF_SM_ACTIVE{gpu="1",UUID="GPU-split",GPU_I_PROFILE="1g.5gb",GPU_I_ID="7"} 0.9
DCGM_FI_PROF_SM_ACTIVE{gpu="2",UUID="GPU-blank"} 140737488355328
DCGM_FI_PROF_SM_ACTIVE{gpu="3",uuid="GPU-b"} 1.003
DCGM_FI_PROF_SM_ACTIVE{gpu="4"} 0.5
DCGM_FI_PROF_SM_OCCUPANCY{UUID="GPU-a"} 0.25
DCGM_FI_PROF_PIPE_TENSOR_ACTIVE{UUID="GPU-a"} 0
DCGM_FI_PROF_DRAM_ACTIVE{UUID="GPU-a"} 0.5
DCGM_FI_PROF_DRAM_ACTIVE{UUID="GPU-b"} NaN
# TYPE DCGM_FI_PROF_PCIE_TX_BYTES counter
DCGM_FI_PROF_PCIE_TX_BYTES{UUID="GPU-a"} 1000
DCGM_FI_PROF_PCIE_RX_BYTES{UUID="GPU-a"} 2000
DCGM_FI_PROF_NVLINK_TX_BYTES{UUID="GPU-a"} 3e11
DCGM_FI_PROF_NVLINK_RX_BYTES{UUID="GPU-a"} 4000
DCGM_FI_PROF_NVLINK_RX_BYTES{UUID="GPU-b"} 9223372036854775794
DCGM_FI_PROF_NVLINK_TX_BYTES{UUID="GPU-b"} 2147483634
`

func TestDCGMGivesWholeCardsInOurUnits(t *testing.T) {
	renamed := strings.NewReplacer("SM_ACTIVE", "SM_UTIL_RATIO", "SM_OCCUPANCY", "SM_OCCUPANCY_RATIO",
		"PIPE_TENSOR_ACTIVE", "TENSOR_UTIL_RATIO", "DRAM_ACTIVE", "DRAM_UTIL_RATIO").Replace(exporterText)
	want := map[string]schema.GPUWork{
		"GPU-a": {
			SMActivePct: new(0.7), SMOccupancyPct: new(25.0), TensorActivePct: new(0.0), DRAMActivePct: new(50.0),
			PCIeSentBytesPerSec: new(1000.0), PCIeRecvBytesPerSec: new(2000.0),
			NVLinkSentBytesPerSec: new(3e11), NVLinkRecvBytesPerSec: new(4000.0), WorkSource: "dcgm-exporter",
		},
		"GPU-b": {SMActivePct: new(100.0), WorkSource: "dcgm-exporter"},
	}
	for release, text := range map[string]string{"4.5": exporterText, "4.6": renamed} {
		got, err := DCGM(t.Context(), serveText(t, text))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("DCGM %s: error %v, and (-want +got):\n%s", release, err, diff)
		}
	}
}

func TestDCGMWithoutProfilingSaysSo(t *testing.T) {
	_, err := DCGM(t.Context(), serveText(t, `DCGM_FI_DEV_GPU_UTIL{UUID="GPU-a"} 92`))
	if err == nil || !strings.Contains(err.Error(), "enable them") {
		t.Errorf("got %v", err)
	}
}
