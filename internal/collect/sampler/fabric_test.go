package sampler

import (
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
)

func portFiles(device string, named files) files {
	laid := files{}
	for name, text := range named {
		laid["sys/class/infiniband/"+device+"/ports/1/"+name] = text + "\n"
	}
	return laid
}

func ibPort(device string, received, started any) files {
	return portFiles(device, files{
		"state": "4: ACTIVE", "rate": "100 Gb/sec (4X EDR)", "link_layer": "InfiniBand",
		"counters/port_rcv_data": fmt.Sprint(received), "counters/port_xmit_data": fmt.Sprint(started),
	})
}

func together(all ...files) files {
	laid := files{}
	for _, some := range all {
		maps.Copy(laid, some)
	}
	return laid
}

func (n *node) wantFabric(what, wanted string, changed ...files) {
	n.Helper()
	s := n.then(together(changed...))
	n.want(what, wanted, s.IBRecvBytesTotal, s.IBSentBytesTotal)
}

func TestInfiniBandCountsWordsOfFourBytes(t *testing.T) {
	wide := portFiles("mlx5_1", files{"rate": "300 Gb/sec (12X EDR)"})
	n := startWith(t, together(ibPort("mlx5_0", 1e3, 2e3), ibPort("mlx5_1", 1<<40, 0), wide))
	n.wantFabric("two ports", "440,804", ibPort("mlx5_0", 1100, 2200), ibPort("mlx5_1", 1<<40+10, 1), wide)
	n.wantSource("infiniband", "ok", "")
}

func TestOtherByteCounters(t *testing.T) {
	extended := func(n int) files {
		return together(ibPort("mlx4_0", math.MaxUint32, math.MaxUint32),
			portFiles("mlx4_0", files{"counters_ext/port_rcv_data_64": fmt.Sprint(n), "counters_ext/port_xmit_data_64": "7"}))
	}
	startWith(t, extended(1<<35)).wantFabric("counters_ext comes first", "40,0", extended(1<<35+10))

	efa := func(n int) files {
		return portFiles("rdmap0", files{"hw_counters/rx_bytes": fmt.Sprint(n), "hw_counters/tx_bytes": "7"})
	}
	startWith(t, efa(5)).wantFabric("EFA counts bytes", "10,0", efa(15))
}

func TestAClearedPortCountsFromZero(t *testing.T) {
	n := startWith(t, ibPort("mlx5_0", 1000, 1<<50))
	n.wantFabric("before", "2000,0", ibPort("mlx5_0", 1500, 1<<50))
	n.wantFabric("cleared; and a fall to more than the link can have carried", "2800,0", ibPort("mlx5_0", 200, 1<<49))
	n.wantFabric("after", "3200,4", ibPort("mlx5_0", 300, 1<<49+1))
}

func TestPortsThatCannotBeRead(t *testing.T) {
	const noAgent = "N/A (no PMA)"
	n := startWith(t, ibPort("i40iw0", noAgent, noAgent))
	n.wantFabric("alone", "null,null")
	n.wantSource("infiniband", "unavailable", "i40iw0:1 has no byte counters")

	n = startWith(t, together(ibPort("i40iw0", noAgent, noAgent), ibPort("mlx5_0", 0, 0)))
	n.wantFabric("beside a good one", "4,8", ibPort("mlx5_0", 1, 2))
	n.wantSource("infiniband", "ok", "left out: i40iw0:1")

	n = startWith(t, ibPort("mlx5_0", 1000, 1000))
	n.wantFabric("for a moment", "null,null", ibPort("mlx5_0", noAgent, noAgent))
	n.wantSource("infiniband", "failed", "mlx5_0:1")
	n.wantFabric("which is no reset", "40,80", ibPort("mlx5_0", 1010, 1020))
	n.wantSource("infiniband", "ok", "")
}

func TestAStuckCounterIsNoIdlePort(t *testing.T) {
	n := startWith(t, ibPort("mlx4_0", math.MaxUint32, math.MaxUint32))
	n.wantFabric("from the start", "null,null")
	n.wantSource("infiniband", "unavailable", "stuck")

	n = startWith(t, ibPort("mlx4_0", math.MaxUint32-100, 0))
	n.wantFabric("before", "200,0", ibPort("mlx4_0", math.MaxUint32-50, 0))
	n.wantFabric("stuck", "null,null", ibPort("mlx4_0", math.MaxUint32, 0))
	n.wantSource("infiniband", "failed", "stuck")
}

func eventOf[T any](events []any) *T {
	for _, event := range events {
		if found, ok := event.(*T); ok {
			return found
		}
	}
	return nil
}

func TestPortStatesAndErrors(t *testing.T) {
	errors := func(symbol, downed, timeouts string) files {
		return portFiles("mlx5_0", files{"counters/symbol_error": symbol, "counters/link_downed": downed, "counters/port_xmit_wait": timeouts})
	}
	roce := portFiles("mlx5_1", files{"state": "1: DOWN", "link_layer": "Ethernet", "rate": "2.5 Gb/sec (1X SDR)", "hw_counters/packet_seq_err": "4"})
	n := startWith(t, together(ibPort("mlx5_0", 0, 0), errors("40", "1", "0"), roce))
	n.then(nil)
	first := eventOf[schema.Fabric](n.Events(Tick))
	s := n.after(30*time.Second, errors("45", "1", "999"))
	n.want("errors after 30 s", "5,true", s.IBErrorsTotal, eventOf[schema.Fabric](n.Events(Tick)) != nil)
	n.then(together(errors("2", "2", "999"), portFiles("mlx5_1", files{"hw_counters/packet_seq_err": "5"})))
	n.want("an event that is not due", "null", eventOf[schema.Fabric](n.Events(Tick)))
	n.want("errors at the end", "9", n.Sample(n.now, true).IBErrorsTotal)

	const ib = `{"name":"mlx5_0:1","state":"ACTIVE","link_layer":"InfiniBand","rate_gbit_per_sec":100`
	const ethernet = `{"name":"mlx5_1:1","state":"DOWN","link_layer":"Ethernet","rate_gbit_per_sec":2.5`
	n.want("the last event", "["+ib+`,"errors":{"link_downed":1,"symbol_error":7}},`+ethernet+`,"errors":{"packet_seq_err":1}}]`,
		eventOf[schema.Fabric](n.Events(End)).Ports)
	n.want("the first, which is never changed", "["+ib+"},"+ethernet+"}]", first.Ports)
}
